import type * as grpc from '@grpc/grpc-js';
import type { MessageTypeDefinition } from '@grpc/proto-loader';

import type { ApplicationId__Input as _hibana_ApplicationId__Input, ApplicationId as _hibana_ApplicationId } from './hibana/ApplicationId.ts';
import type { ApplicationStatus__Input as _hibana_ApplicationStatus__Input, ApplicationStatus as _hibana_ApplicationStatus } from './hibana/ApplicationStatus.ts';
import type { CancelJob__Input as _hibana_CancelJob__Input, CancelJob as _hibana_CancelJob } from './hibana/CancelJob.ts';
import type { ClusterStatus__Input as _hibana_ClusterStatus__Input, ClusterStatus as _hibana_ClusterStatus } from './hibana/ClusterStatus.ts';
import type { DriverExit__Input as _hibana_DriverExit__Input, DriverExit as _hibana_DriverExit } from './hibana/DriverExit.ts';
import type { DriverGoodbye__Input as _hibana_DriverGoodbye__Input, DriverGoodbye as _hibana_DriverGoodbye } from './hibana/DriverGoodbye.ts';
import type { DriverHello__Input as _hibana_DriverHello__Input, DriverHello as _hibana_DriverHello } from './hibana/DriverHello.ts';
import type { DriverNews__Input as _hibana_DriverNews__Input, DriverNews as _hibana_DriverNews } from './hibana/DriverNews.ts';
import type { DriverReport__Input as _hibana_DriverReport__Input, DriverReport as _hibana_DriverReport } from './hibana/DriverReport.ts';
import type { Empty__Input as _hibana_Empty__Input, Empty as _hibana_Empty } from './hibana/Empty.ts';
import type { EventReport__Input as _hibana_EventReport__Input, EventReport as _hibana_EventReport } from './hibana/EventReport.ts';
import type { EventsStored__Input as _hibana_EventsStored__Input, EventsStored as _hibana_EventsStored } from './hibana/EventsStored.ts';
import type { ExecutorHello__Input as _hibana_ExecutorHello__Input, ExecutorHello as _hibana_ExecutorHello } from './hibana/ExecutorHello.ts';
import type { ExecutorInfo__Input as _hibana_ExecutorInfo__Input, ExecutorInfo as _hibana_ExecutorInfo } from './hibana/ExecutorInfo.ts';
import type { ExecutorReport__Input as _hibana_ExecutorReport__Input, ExecutorReport as _hibana_ExecutorReport } from './hibana/ExecutorReport.ts';
import type { ExecutorStatus__Input as _hibana_ExecutorStatus__Input, ExecutorStatus as _hibana_ExecutorStatus } from './hibana/ExecutorStatus.ts';
import type { Frame__Input as _hibana_Frame__Input, Frame as _hibana_Frame } from './hibana/Frame.ts';
import type { Heartbeat__Input as _hibana_Heartbeat__Input, Heartbeat as _hibana_Heartbeat } from './hibana/Heartbeat.ts';
import type { LogPiece__Input as _hibana_LogPiece__Input, LogPiece as _hibana_LogPiece } from './hibana/LogPiece.ts';
import type { LogRequest__Input as _hibana_LogRequest__Input, LogRequest as _hibana_LogRequest } from './hibana/LogRequest.ts';
import type { MasterClient as _hibana_MasterClient, MasterDefinition as _hibana_MasterDefinition } from './hibana/Master.ts';
import type { Membership__Input as _hibana_Membership__Input, Membership as _hibana_Membership } from './hibana/Membership.ts';
import type { Opening__Input as _hibana_Opening__Input, Opening as _hibana_Opening } from './hibana/Opening.ts';
import type { Orders__Input as _hibana_Orders__Input, Orders as _hibana_Orders } from './hibana/Orders.ts';
import type { Submission__Input as _hibana_Submission__Input, Submission as _hibana_Submission } from './hibana/Submission.ts';
import type { Upload__Input as _hibana_Upload__Input, Upload as _hibana_Upload } from './hibana/Upload.ts';

type SubtypeConstructor<Constructor extends new (...args: any) => any, Subtype> = {
  new(...args: ConstructorParameters<Constructor>): Subtype;
};

export interface ProtoGrpcType {
  hibana: {
    ApplicationId: MessageTypeDefinition<_hibana_ApplicationId__Input, _hibana_ApplicationId>
    ApplicationStatus: MessageTypeDefinition<_hibana_ApplicationStatus__Input, _hibana_ApplicationStatus>
    CancelJob: MessageTypeDefinition<_hibana_CancelJob__Input, _hibana_CancelJob>
    ClusterStatus: MessageTypeDefinition<_hibana_ClusterStatus__Input, _hibana_ClusterStatus>
    DriverExit: MessageTypeDefinition<_hibana_DriverExit__Input, _hibana_DriverExit>
    DriverGoodbye: MessageTypeDefinition<_hibana_DriverGoodbye__Input, _hibana_DriverGoodbye>
    DriverHello: MessageTypeDefinition<_hibana_DriverHello__Input, _hibana_DriverHello>
    DriverNews: MessageTypeDefinition<_hibana_DriverNews__Input, _hibana_DriverNews>
    DriverReport: MessageTypeDefinition<_hibana_DriverReport__Input, _hibana_DriverReport>
    Empty: MessageTypeDefinition<_hibana_Empty__Input, _hibana_Empty>
    EventReport: MessageTypeDefinition<_hibana_EventReport__Input, _hibana_EventReport>
    EventsStored: MessageTypeDefinition<_hibana_EventsStored__Input, _hibana_EventsStored>
    ExecutorHello: MessageTypeDefinition<_hibana_ExecutorHello__Input, _hibana_ExecutorHello>
    ExecutorInfo: MessageTypeDefinition<_hibana_ExecutorInfo__Input, _hibana_ExecutorInfo>
    ExecutorReport: MessageTypeDefinition<_hibana_ExecutorReport__Input, _hibana_ExecutorReport>
    ExecutorStatus: MessageTypeDefinition<_hibana_ExecutorStatus__Input, _hibana_ExecutorStatus>
    Frame: MessageTypeDefinition<_hibana_Frame__Input, _hibana_Frame>
    Heartbeat: MessageTypeDefinition<_hibana_Heartbeat__Input, _hibana_Heartbeat>
    LogPiece: MessageTypeDefinition<_hibana_LogPiece__Input, _hibana_LogPiece>
    LogRequest: MessageTypeDefinition<_hibana_LogRequest__Input, _hibana_LogRequest>
    Master: SubtypeConstructor<typeof grpc.Client, _hibana_MasterClient> & { service: _hibana_MasterDefinition }
    Membership: MessageTypeDefinition<_hibana_Membership__Input, _hibana_Membership>
    Opening: MessageTypeDefinition<_hibana_Opening__Input, _hibana_Opening>
    Orders: MessageTypeDefinition<_hibana_Orders__Input, _hibana_Orders>
    Submission: MessageTypeDefinition<_hibana_Submission__Input, _hibana_Submission>
    Upload: MessageTypeDefinition<_hibana_Upload__Input, _hibana_Upload>
  }
}

