// Original file: proto/master.proto


export interface Empty__Input {
}

export interface Empty {
}
