// Original file: proto/master.proto

import type * as grpc from '@grpc/grpc-js'
import type { MethodDefinition } from '@grpc/proto-loader'
import type { ApplicationId__Input as _hibana_ApplicationId__Input, ApplicationId as _hibana_ApplicationId } from '../hibana/ApplicationId.ts';
import type { ApplicationStatus__Input as _hibana_ApplicationStatus__Input, ApplicationStatus as _hibana_ApplicationStatus } from '../hibana/ApplicationStatus.ts';
import type { ClusterStatus__Input as _hibana_ClusterStatus__Input, ClusterStatus as _hibana_ClusterStatus } from '../hibana/ClusterStatus.ts';
import type { DriverNews__Input as _hibana_DriverNews__Input, DriverNews as _hibana_DriverNews } from '../hibana/DriverNews.ts';
import type { DriverReport__Input as _hibana_DriverReport__Input, DriverReport as _hibana_DriverReport } from '../hibana/DriverReport.ts';
import type { Empty__Input as _hibana_Empty__Input, Empty as _hibana_Empty } from '../hibana/Empty.ts';
import type { ExecutorReport__Input as _hibana_ExecutorReport__Input, ExecutorReport as _hibana_ExecutorReport } from '../hibana/ExecutorReport.ts';
import type { Frame__Input as _hibana_Frame__Input, Frame as _hibana_Frame } from '../hibana/Frame.ts';
import type { LogPiece__Input as _hibana_LogPiece__Input, LogPiece as _hibana_LogPiece } from '../hibana/LogPiece.ts';
import type { LogRequest__Input as _hibana_LogRequest__Input, LogRequest as _hibana_LogRequest } from '../hibana/LogRequest.ts';
import type { Orders__Input as _hibana_Orders__Input, Orders as _hibana_Orders } from '../hibana/Orders.ts';
import type { Upload__Input as _hibana_Upload__Input, Upload as _hibana_Upload } from '../hibana/Upload.ts';

export interface MasterClient extends grpc.Client {
  Attach(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_DriverReport__Input, _hibana_DriverNews>;
  Attach(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_DriverReport__Input, _hibana_DriverNews>;
  attach(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_DriverReport__Input, _hibana_DriverNews>;
  attach(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_DriverReport__Input, _hibana_DriverNews>;
  
  Download(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_Upload>;
  Download(argument: _hibana_ApplicationId__Input, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_Upload>;
  download(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_Upload>;
  download(argument: _hibana_ApplicationId__Input, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_Upload>;
  
  GetApplication(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  GetApplication(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  GetApplication(argument: _hibana_ApplicationId__Input, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  GetApplication(argument: _hibana_ApplicationId__Input, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  getApplication(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  getApplication(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  getApplication(argument: _hibana_ApplicationId__Input, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  getApplication(argument: _hibana_ApplicationId__Input, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  
  GetStatus(argument: _hibana_Empty__Input, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ClusterStatus>): grpc.ClientUnaryCall;
  GetStatus(argument: _hibana_Empty__Input, metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_ClusterStatus>): grpc.ClientUnaryCall;
  GetStatus(argument: _hibana_Empty__Input, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ClusterStatus>): grpc.ClientUnaryCall;
  GetStatus(argument: _hibana_Empty__Input, callback: grpc.requestCallback<_hibana_ClusterStatus>): grpc.ClientUnaryCall;
  getStatus(argument: _hibana_Empty__Input, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ClusterStatus>): grpc.ClientUnaryCall;
  getStatus(argument: _hibana_Empty__Input, metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_ClusterStatus>): grpc.ClientUnaryCall;
  getStatus(argument: _hibana_Empty__Input, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ClusterStatus>): grpc.ClientUnaryCall;
  getStatus(argument: _hibana_Empty__Input, callback: grpc.requestCallback<_hibana_ClusterStatus>): grpc.ClientUnaryCall;
  
  Kill(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  Kill(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  Kill(argument: _hibana_ApplicationId__Input, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  Kill(argument: _hibana_ApplicationId__Input, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  kill(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  kill(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  kill(argument: _hibana_ApplicationId__Input, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  kill(argument: _hibana_ApplicationId__Input, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientUnaryCall;
  
  ReadLog(argument: _hibana_LogRequest__Input, metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_LogPiece>;
  ReadLog(argument: _hibana_LogRequest__Input, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_LogPiece>;
  readLog(argument: _hibana_LogRequest__Input, metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_LogPiece>;
  readLog(argument: _hibana_LogRequest__Input, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_LogPiece>;
  
  Register(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_ExecutorReport__Input, _hibana_Orders>;
  Register(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_ExecutorReport__Input, _hibana_Orders>;
  register(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_ExecutorReport__Input, _hibana_Orders>;
  register(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_ExecutorReport__Input, _hibana_Orders>;
  
  Relay(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_Frame__Input, _hibana_Frame>;
  Relay(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_Frame__Input, _hibana_Frame>;
  relay(metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_Frame__Input, _hibana_Frame>;
  relay(options?: grpc.CallOptions): grpc.ClientDuplexStream<_hibana_Frame__Input, _hibana_Frame>;
  
  Submit(metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientWritableStream<_hibana_Upload__Input>;
  Submit(metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientWritableStream<_hibana_Upload__Input>;
  Submit(options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientWritableStream<_hibana_Upload__Input>;
  Submit(callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientWritableStream<_hibana_Upload__Input>;
  submit(metadata: grpc.Metadata, options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientWritableStream<_hibana_Upload__Input>;
  submit(metadata: grpc.Metadata, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientWritableStream<_hibana_Upload__Input>;
  submit(options: grpc.CallOptions, callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientWritableStream<_hibana_Upload__Input>;
  submit(callback: grpc.requestCallback<_hibana_ApplicationStatus>): grpc.ClientWritableStream<_hibana_Upload__Input>;
  
  Watch(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_ApplicationStatus>;
  Watch(argument: _hibana_ApplicationId__Input, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_ApplicationStatus>;
  watch(argument: _hibana_ApplicationId__Input, metadata: grpc.Metadata, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_ApplicationStatus>;
  watch(argument: _hibana_ApplicationId__Input, options?: grpc.CallOptions): grpc.ClientReadableStream<_hibana_ApplicationStatus>;
  
}

export interface MasterHandlers extends grpc.UntypedServiceImplementation {
  Attach: grpc.handleBidiStreamingCall<_hibana_DriverReport, _hibana_DriverNews__Input>;
  
  Download: grpc.handleServerStreamingCall<_hibana_ApplicationId, _hibana_Upload__Input>;
  
  GetApplication: grpc.handleUnaryCall<_hibana_ApplicationId, _hibana_ApplicationStatus__Input>;
  
  GetStatus: grpc.handleUnaryCall<_hibana_Empty, _hibana_ClusterStatus__Input>;
  
  Kill: grpc.handleUnaryCall<_hibana_ApplicationId, _hibana_ApplicationStatus__Input>;
  
  ReadLog: grpc.handleServerStreamingCall<_hibana_LogRequest, _hibana_LogPiece__Input>;
  
  Register: grpc.handleBidiStreamingCall<_hibana_ExecutorReport, _hibana_Orders__Input>;
  
  Relay: grpc.handleBidiStreamingCall<_hibana_Frame, _hibana_Frame__Input>;
  
  Submit: grpc.handleClientStreamingCall<_hibana_Upload, _hibana_ApplicationStatus__Input>;
  
  Watch: grpc.handleServerStreamingCall<_hibana_ApplicationId, _hibana_ApplicationStatus__Input>;
  
}

export interface MasterDefinition extends grpc.ServiceDefinition {
  Attach: MethodDefinition<_hibana_DriverReport__Input, _hibana_DriverNews__Input, _hibana_DriverReport, _hibana_DriverNews>
  Download: MethodDefinition<_hibana_ApplicationId__Input, _hibana_Upload__Input, _hibana_ApplicationId, _hibana_Upload>
  GetApplication: MethodDefinition<_hibana_ApplicationId__Input, _hibana_ApplicationStatus__Input, _hibana_ApplicationId, _hibana_ApplicationStatus>
  GetStatus: MethodDefinition<_hibana_Empty__Input, _hibana_ClusterStatus__Input, _hibana_Empty, _hibana_ClusterStatus>
  Kill: MethodDefinition<_hibana_ApplicationId__Input, _hibana_ApplicationStatus__Input, _hibana_ApplicationId, _hibana_ApplicationStatus>
  ReadLog: MethodDefinition<_hibana_LogRequest__Input, _hibana_LogPiece__Input, _hibana_LogRequest, _hibana_LogPiece>
  Register: MethodDefinition<_hibana_ExecutorReport__Input, _hibana_Orders__Input, _hibana_ExecutorReport, _hibana_Orders>
  Relay: MethodDefinition<_hibana_Frame__Input, _hibana_Frame__Input, _hibana_Frame, _hibana_Frame>
  Submit: MethodDefinition<_hibana_Upload__Input, _hibana_ApplicationStatus__Input, _hibana_Upload, _hibana_ApplicationStatus>
  Watch: MethodDefinition<_hibana_ApplicationId__Input, _hibana_ApplicationStatus__Input, _hibana_ApplicationId, _hibana_ApplicationStatus>
}
