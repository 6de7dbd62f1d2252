// What hibana knows of the settings of Spark 4.1 that it does not have. A name in a list of harmless ones also stands
// for every key that begins with it and a dot.

const words = (text: string): string[] => text.trim().split(/\s+/);

const under = (prefix: string, names: string[]): string[] => names.map(name => prefix + name);

/** They tune or watch Spark's own machinery, or belong to a feature whose use is an error here. */
const HARMLESS_SQL = words(`
  adaptive addPartitionInBatch analyzer artifact avro broadcastExchange.maxThreadThreshold broadcastTimeout bucketing
  cache.serializer cartesianProductExec catalogImplementation cbo classic cli codegen columnVector connect
  constraintPropagation.enabled crossJoin.enabled csv.filterPushdown.enabled csv.parser.inputBufferSize
  cteRecursionAnchorRowsLimitToConvertToLocalRelation dataFrameQueryContext.enabled dataframeCache.logLevel
  datetime.java8API.enabled debug defaultCacheStorageLevel defaultColumn.allowedProviders defaultSizeInBytes error
  event exchange execution expressionTreeChangeLog files.maxPartitionBytes files.maxPartitionNum files.minPartitionNum
  files.openCostInBytes filesourceTableRelationCacheSize hive inMemoryColumnarStorage inMemoryTableScanStatistics join
  json.filterPushdown.enabled leafNodeDefaultParallelism limit maven maxBroadcastTableSize
  maxConcurrentOutputFileWriters maxMetadataStringLength maxPlanStringLength maxSinglePartitionBytes
  metadataCacheTTLSeconds nameResolutionLog objectHashAggregate optimizer orc parquet.aggregatePushdown
  parquet.columnarReaderBatchSize parquet.enableNestedColumnVectorizedReader parquet.enableVectorizedReader
  parquet.filterPushdown parquet.output.committer.class parquet.pushdown parquet.recordLevelFilter.enabled
  parser.parserDfaCacheFlushRatio parser.parserDfaCacheFlushThreshold pipelines pivotMaxValues planChangeLog planner
  pyspark python queryExecutionListeners repl requireAllClusterKeysForCoPartition requireAllClusterKeysForDistribution
  resultQueryStage scriptTransformation session.localRelationBatchOfChunksSizeBytes
  session.localRelationCacheThreshold session.localRelationChunkSizeBytes session.localRelationChunkSizeLimit
  session.localRelationChunkSizeRows session.localRelationSizeLimit sessionWindow shuffle shuffleDependency
  shuffleExchange shuffledHashJoinFactor sort sortMergeJoinExec sources.binaryFile sources.bucketing
  sources.commitProtocolClass sources.disabledJdbcConnProviderList sources.fileCompressionFactor
  sources.ignoreDataLocality sources.outputCommitterClass sources.parallelPartitionDiscovery
  sources.schemaStringLengthThreshold sources.useListFilesFileSystemList sources.useV1SourceList sources.v2
  stackTracesInDataFrameContext statistics streaming subexpressionElimination subquery thriftServer thriftserver ui
  variant view.maxNestedViewDepth windowExec
`);

const HARMLESS_HADOOP = words(`
  dfs fs.abfs fs.abfss fs.azure fs.file.impl fs.gs fs.hdfs fs.local.block.size fs.s3.impl fs.s3a.attempts
  fs.s3a.block.size fs.s3a.buffer.dir fs.s3a.committer.magic.enabled fs.s3a.committer.threads fs.s3a.connection
  fs.s3a.directory.marker.retention fs.s3a.executor.capacity fs.s3a.experimental.input.fadvise fs.s3a.fast.upload
  fs.s3a.impl fs.s3a.list.version fs.s3a.max.total.tasks fs.s3a.multiobjectdelete.enable fs.s3a.multipart.size
  fs.s3a.multipart.threshold fs.s3a.paging.maximum fs.s3a.prefetch fs.s3a.readahead.range fs.s3a.retry fs.s3a.socket
  fs.s3a.threads fs.s3a.user.agent.prefix fs.s3a.vectored fs.s3n.impl google.cloud hadoop.tmp.dir hive
  io.file.buffer.size io.native.lib.available javax.jdo mapreduce.fileoutputcommitter.algorithm.version
  mapreduce.fileoutputcommitter.cleanup-failures.ignored mapreduce.input.fileinputformat.list-status.num-threads
  mapreduce.input.fileinputformat.split mapreduce.outputcommitter.factory orc parquet.block.size
  parquet.enable.dictionary parquet.enable.summary-metadata parquet.page.size parquet.summary.metadata.level yarn
`);

export const HARMLESS_KEYS: string[] = [
  ...under("spark.sql.", HARMLESS_SQL),
  ...under("spark.hadoop.", HARMLESS_HADOOP),
];

const TRUE_IN_SQL = words(`
  allowNamedFunctionArguments ansi.enabled assumeAnsiFalseIfNotPersisted.enabled chunkBase64String.enabled
  csv.parser.columnPruning.enabled cteRelationDefMaxRows.enabled dataSource.alwaysCreateV2Predicate
  dataSource.skipAssertOnPredicatePushdown decimalOperations.allowPrecisionLoss defaultColumn.enabled
  defaultColumn.useNullsForMissingDefaultValues defaultUrlStreamHandlerFactory.enabled
  enforceTypeCoercionBeforeUnionDeduplication.enabled extensions.test.loadFromCp files.supportSecondOffsetFormat
  groupByAliases groupByOrdinal icu.caseMappings.enabled json.enableExactStringParsing json.enablePartialResults
  jsonGenerator.ignoreNullFields jsonGenerator.writeNullIfWithDefaultValue lateralColumnAlias.enableImplicitResolution
  lazySetOperatorOutput.enabled legacy.execution.pandas.groupedMap.assignColumnsByName
  legacy.followThreeValuedLogicInArrayExists legacy.histogramNumericPropagateInputType
  legacy.literal.pickMinimumPrecision legacy.replaceDatabricksSparkAvro.enabled legacy.setCommandRejectsSparkCoreConfs
  legacy.sizeOfNull legacy.viewSchemaBindingMode legacy.viewSchemaCompensation lightweightPlanChangeValidation
  mapZipWithUsesJavaCollections operatorPipeSyntaxEnabled optimizeNullAwareAntiJoin orderByOrdinal
  orderingAwareLimitOffset parquet.enableNullTypeVectorizedReader parquet.fieldId.write.enabled
  parquet.inferTimestampNTZ.enabled parquet.int96AsTimestamp parquet.variant.annotateLogicalType.enabled
  parser.eagerEvalOfUnresolvedInlineTable prioritizeOrdinalResolutionInSort.enabled readSideCharPadding
  retainGroupColumns runCollationTypeCastsBeforeAliasAssignment.enabled runSQLOnFiles scripting.enabled
  selfJoinAutoResolveAmbiguity sources.partitionColumnTypeInference.enabled sources.validatePartitionColumns
  unionOutputPartitioning useCommonExprIdForAlias variable.substitute
`);

const FALSE_IN_SQL = words(`
  alwaysInlineCommonExpr ansi.doubleQuotedIdentifiers ansi.enforceReservedKeywords ansi.relationPrecedence
  caseSensitive charAsVarchar files.ignoreCorruptFiles files.ignoreInvalidPartitionPaths files.ignoreMissingFiles
  function.concatBinaryAsString function.eltOutputAsString geospatial.enabled json.useUnsafeRow
  legacy.addSingleFileInAddFile legacy.allowAutoGeneratedAliasForView legacy.allowEmptySchemaWrite
  legacy.allowHashOnMapType legacy.allowNegativeScaleOfDecimal legacy.allowNonEmptyLocationInCTAS
  legacy.allowNullComparisonResultInArraySort legacy.allowParameterlessCount
  legacy.allowSessionVariableInPersistedView legacy.allowStarWithSingleTableIdentifierInCount
  legacy.allowTempViewCreationWithMultipleNameparts legacy.allowUntypedScalaUDF legacy.allowZeroIndexInFormatString
  legacy.avro.allowIncompatibleSchema legacy.bangEqualsNot legacy.blockCreateTempTableUsingProvider
  legacy.bucketedTableScan.outputOrdering legacy.castComplexTypesToString.enabled legacy.charVarcharAsString
  legacy.codingErrorAction legacy.consecutiveStringLiterals.enabled legacy.createEmptyCollectionUsingStringType
  legacy.createHiveTableByDefault legacy.dataFrameWriterV2IgnorePathOption
  legacy.dataset.nameNonStructGroupingKeyAsValue legacy.db2.booleanMapping.enabled legacy.db2.numericMapping.enabled
  legacy.decimal.retainFractionDigitsOnTruncate legacy.disableMapKeyNormalization legacy.doLooseUpcast
  legacy.duplicateBetweenInput legacy.earlyEvalCurrentTime legacy.emptyCurrentDBInCli
  legacy.execution.pythonUDF.pandas.conversion.enabled legacy.execution.pythonUDTF.pandas.conversion.enabled
  legacy.exponentLiteralAsDecimal.enabled legacy.extraOptionsBehavior.enabled legacy.fromDayTimeString.enabled
  legacy.groupingIdWithAppendedUserGroupBy legacy.identifierClause legacy.inSubqueryNullability
  legacy.inlineCTEInCommands legacy.integerGroupingId legacy.interval.enabled legacy.javaCharsets
  legacy.json.allowEmptyString.enabled legacy.keepCommandOutputSchema legacy.keepPartitionSpecAsStringLiteral
  legacy.lpadRpadAlwaysReturnString legacy.mssqlserver.datetimeoffsetMapping.enabled
  legacy.mssqlserver.numericMapping.enabled legacy.mysql.bitArrayMapping.enabled
  legacy.mysql.timestampNTZMapping.enabled legacy.negativeIndexInArrayInsert legacy.noCharPaddingInPredicate
  legacy.notReserveProperties legacy.nullValueWrittenAsQuotedEmptyStringCsv legacy.oracle.timestampMapping.enabled
  legacy.parameterSubstitution.constantsOnly legacy.parquet.nanosAsLong
  legacy.parquet.returnNullStructIfAllFieldsMissing legacy.parseNullPartitionSpecAsStringLiteral
  legacy.parseQueryWithoutEof legacy.parser.havingWithoutGroupByAsWhere legacy.pathOptionBehavior.enabled
  legacy.percentileDiscCalculation legacy.postgres.datetimeMapping.enabled legacy.raiseErrorWithoutErrorClass
  legacy.readFileSourceTableCacheIgnoreOptions legacy.respectNullabilityInTextDatasetConversion
  legacy.scalarSubqueryAllowGroupByNonEqualityCorrelatedPredicate legacy.scalarSubqueryCountBugBehavior
  legacy.sessionInitWithConfigDefaults legacy.setopsPrecedence.enabled legacy.skipTypeValidationOnAlterPartition
  legacy.statisticalAggregate legacy.storeAnalyzedPlanForView legacy.truncateForEmptyRegexSplit
  legacy.typeCoercion.datetimeToString.enabled legacy.useCurrentConfigsForView legacy.useLegacyXMLParser
  legacy.useV1Command legacy.v1IdentifierNoCatalog mergeNestedTypeCoercion.enabled
  optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled
  optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled parquet.binaryAsString
  parquet.fieldId.read.enabled parquet.fieldId.read.ignoreMissing parquet.ignoreVariantAnnotation
  parquet.int96TimestampConversion parquet.reader.respectUnknownTypeAnnotation.enabled parquet.respectSummaryFiles
  parquet.writeLegacyFormat parser.escapedStringLiterals parser.manageParserCaches parser.quotedRegexColumnNames
  planChangeValidation preserveCharVarcharTypeInfo scripting.continueHandlerEnabled stableDerivedColumnAlias.enabled
  timeType.enabled truncateTable.ignorePermissionAcl.enabled tvf.allowMultipleTableArguments.enabled
`);

const OTHERS_IN_SQL = {
  "catalog.spark_catalog": "builtin org.apache.spark.sql.delta.catalog.DeltaCatalog",
  extensions: "io.delta.sql.DeltaSparkSessionExtension",
  "avro.datetimeRebaseModeInRead": "CORRECTED EXCEPTION",
  "avro.datetimeRebaseModeInWrite": "CORRECTED EXCEPTION",
  "catalog.spark_catalog.defaultDatabase": "default",
  columnNameOfCorruptRecord: "_corrupt_record",
  defaultCatalog: "spark_catalog",
  globalTempDatabase: "global_temp",
  "legacy.ctePrecedencePolicy": "CORRECTED",
  "legacy.timeParserPolicy": "CORRECTED EXCEPTION",
  "parquet.datetimeRebaseModeInRead": "CORRECTED EXCEPTION",
  "parquet.datetimeRebaseModeInWrite": "CORRECTED EXCEPTION",
  "parquet.int96RebaseModeInRead": "CORRECTED EXCEPTION",
  "parquet.int96RebaseModeInWrite": "CORRECTED EXCEPTION",
  "parquet.outputTimestampType": "INT96 TIMESTAMP_MICROS",
  "redaction.options.regex": "(?i)url",
  "sources.default": "parquet",
  storeAssignmentPolicy: "ANSI",
  timeTravelTimestampKey: "timestampAsOf",
  timeTravelVersionKey: "versionAsOf",
  timestampType: "TIMESTAMP_LTZ",
  transposeMaxValues: "500",
};

const OUTSIDE_SQL = {
  "cleaner.referenceTracking.cleanCheckpoints": "false",
  "files.ignoreCorruptFiles": "false",
  "files.ignoreMissingFiles": "false",
  "hadoop.fs.defaultFS": "file:///",
  "hadoop.fs.s3a.committer.name": "file magic",
  "hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs": "true",
  "hadoop.mapreduce.input.fileinputformat.input.dir.recursive": "false",
  "hadoop.mapreduce.output.fileoutputformat.compress": "false",
  "hadoop.validateOutputSpecs": "true",
  "io.encryption.enabled": "false",
};

/** Keys that change a result, or what is deleted, with the values that hibana fits. Spark's default is the first. */
export const FIXED_VALUES: Map<string, string[]> = new Map([
  ...under("spark.sql.", TRUE_IN_SQL).map(key => [key, ["true"]]),
  ...under("spark.sql.", FALSE_IN_SQL).map(key => [key, ["false"]]),
  ...Object.entries(OTHERS_IN_SQL).map(([name, values]) => [`spark.sql.${name}`, words(values)]),
  ...Object.entries(OUTSIDE_SQL).map(([name, values]) => [`spark.${name}`, words(values)]),
] as [string, string[]][]);
