import * as api from "@duckdb/node-api";

const { DuckDBTypeId: Id } = api;

/** The type in which Parquet keeps every value of `type`, so that a cast brings it back. */
export function storableType(type: api.DuckDBType): api.DuckDBType {
  switch (type.typeId) {
    case Id.HUGEINT:
      return api.DECIMAL(38, 0);
    case Id.SQLNULL:
      return api.INTEGER;
    case Id.INTERVAL:
    case Id.UHUGEINT:
    case Id.BIGNUM:
    case Id.BIT:
    case Id.ENUM:
      return api.VARCHAR;
    case Id.LIST:
    case Id.ARRAY:
      return api.LIST(storableType(type.valueType));
    case Id.MAP:
      return api.MAP(storableType(type.keyType), storableType(type.valueType));
    default: {
      if (!("entryTypes" in type)) return type;
      const names = type.entryTypes.map((_, index) => ("entryNames" in type && type.entryNames[index]) || `v${index}`);
      return new api.DuckDBStructType(names, type.entryTypes.map(storableType));
    }
  }
}
