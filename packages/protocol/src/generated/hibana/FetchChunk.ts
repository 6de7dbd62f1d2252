// Original file: proto/executor.proto


export interface FetchChunk__Input {
  'data'?: (Buffer | Uint8Array | string);
  'last'?: (boolean);
}

export interface FetchChunk {
  'data': (Buffer);
  'last': (boolean);
}
