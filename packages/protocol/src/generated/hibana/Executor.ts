// Original file: proto/executor.proto

import type * as grpc from '@grpc/grpc-js'
import type { MethodDefinition } from '@grpc/proto-loader'
import type { Challenge__Input as _hibana_Challenge__Input, Challenge as _hibana_Challenge } from '../hibana/Challenge.ts';
import type { FetchChunk__Input as _hibana_FetchChunk__Input, FetchChunk as _hibana_FetchChunk } from '../hibana/FetchChunk.ts';
import type { FetchRequest__Input as _hibana_FetchRequest__Input, FetchRequest as _hibana_FetchRequest } from '../hibana/FetchRequest.ts';
import type { Frame__Input as _hibana_Frame__Input, Frame as _hibana_Frame } from '../hibana/Frame.ts';
import type { Proof__Input as _hibana_Proof__Input, Proof as _hibana_Proof } from '../hibana/Proof.ts';

export interface ExecutorClient extends grpc.Client {
  Fetch(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_FetchRequest__Input, _hibana_FetchChunk>;
  Fetch(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_FetchRequest__Input, _hibana_FetchChunk>;
  fetch(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_FetchRequest__Input, _hibana_FetchChunk>;
  fetch(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_FetchRequest__Input, _hibana_FetchChunk>;
  
  Link(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_Frame__Input, _hibana_Frame>;
  Link(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_Frame__Input, _hibana_Frame>;
  link(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_Frame__Input, _hibana_Frame>;
  link(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_Frame__Input, _hibana_Frame>;
  
  Prove(argument: _hibana_Challenge__Input, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_Proof>): grpc.ClientUnaryCall;
  Prove(argument: _hibana_Challenge__Input, metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_Proof>): grpc.ClientUnaryCall;
  Prove(argument: _hibana_Challenge__Input, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_Proof>): grpc.ClientUnaryCall;
  Prove(argument: _hibana_Challenge__Input, callback: grpc.requestCallback<_hibana_Proof>): grpc.ClientUnaryCall;
  prove(argument: _hibana_Challenge__Input, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_Proof>): grpc.ClientUnaryCall;
  prove(argument: _hibana_Challenge__Input, metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_Proof>): grpc.ClientUnaryCall;
  prove(argument: _hibana_Challenge__Input, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_Proof>): grpc.ClientUnaryCall;
  prove(argument: _hibana_Challenge__Input, callback: grpc.requestCallback<_hibana_Proof>): grpc.ClientUnaryCall;
  
}

export interface ExecutorHandlers extends grpc.UntypedServiceImplementation {
  Fetch: grpc.handleBidiStreamingCall<_hibana_FetchRequest, _hibana_FetchChunk__Input>;
  
  Link: grpc.handleBidiStreamingCall<_hibana_Frame, _hibana_Frame__Input>;
  
  Prove: grpc.handleUnaryCall<_hibana_Challenge, _hibana_Proof__Input>;
  
}

export interface ExecutorDefinition extends grpc.ServiceDefinition {
  Fetch: MethodDefinition<_hibana_FetchRequest__Input, _hibana_FetchChunk__Input, _hibana_FetchRequest, _hibana_FetchChunk>
  Link: MethodDefinition<_hibana_Frame__Input, _hibana_Frame__Input, _hibana_Frame, _hibana_Frame>
  Prove: MethodDefinition<_hibana_Challenge__Input, _hibana_Proof__Input, _hibana_Challenge, _hibana_Proof>
}
