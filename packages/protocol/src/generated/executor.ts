import type * as grpc from '@grpc/grpc-js';
import type { MessageTypeDefinition } from '@grpc/proto-loader';

import type { Challenge__Input as _hibana_Challenge__Input, Challenge as _hibana_Challenge } from './hibana/Challenge.ts';
import type { ExecutorClient as _hibana_ExecutorClient, ExecutorDefinition as _hibana_ExecutorDefinition } from './hibana/Executor.ts';
import type { FetchChunk__Input as _hibana_FetchChunk__Input, FetchChunk as _hibana_FetchChunk } from './hibana/FetchChunk.ts';
import type { FetchRequest__Input as _hibana_FetchRequest__Input, FetchRequest as _hibana_FetchRequest } from './hibana/FetchRequest.ts';
import type { Frame__Input as _hibana_Frame__Input, Frame as _hibana_Frame } from './hibana/Frame.ts';
import type { Opening__Input as _hibana_Opening__Input, Opening as _hibana_Opening } from './hibana/Opening.ts';
import type { Proof__Input as _hibana_Proof__Input, Proof as _hibana_Proof } from './hibana/Proof.ts';

type SubtypeConstructor<Constructor extends new (...args: any) => any, Subtype> = {
  new(...args: ConstructorParameters<Constructor>): Subtype;
};

export interface ProtoGrpcType {
  hibana: {
    Challenge: MessageTypeDefinition<_hibana_Challenge__Input, _hibana_Challenge>
    Executor: SubtypeConstructor<typeof grpc.Client, _hibana_ExecutorClient> & { service: _hibana_ExecutorDefinition }
    FetchChunk: MessageTypeDefinition<_hibana_FetchChunk__Input, _hibana_FetchChunk>
    FetchRequest: MessageTypeDefinition<_hibana_FetchRequest__Input, _hibana_FetchRequest>
    Frame: MessageTypeDefinition<_hibana_Frame__Input, _hibana_Frame>
    Opening: MessageTypeDefinition<_hibana_Opening__Input, _hibana_Opening>
    Proof: MessageTypeDefinition<_hibana_Proof__Input, _hibana_Proof>
  }
}

