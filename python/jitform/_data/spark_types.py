"""Spark's types as Arrow's and back. PySpark's own mapping is private, and changes by release."""

import importlib
from typing import Any

import pyarrow as pa

from jitform._data.unreadable import stand_in
from jitform._errors import Error

_PLAIN = {
    "NullType": pa.null(),
    "BooleanType": pa.bool_(),
    "ByteType": pa.int8(),
    "ShortType": pa.int16(),
    "IntegerType": pa.int32(),
    "LongType": pa.int64(),
    "FloatType": pa.float32(),
    "DoubleType": pa.float64(),
    "DateType": pa.date32(),
    "TimeType": pa.time64("ns"),
    "TimestampNTZType": pa.timestamp("us"),
    "DayTimeIntervalType": pa.duration("us"),
}
_SPARK_NAMES = {type.id: name for name, type in _PLAIN.items()} | {
    type.id: name
    for name, types in [
        ("StringType", [pa.string(), pa.large_string(), pa.string_view()]),
        ("BinaryType", [pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(1)]),
        ("DateType", [pa.date64()]),
        ("TimeType", [pa.time32("s")]),
    ]
    for type in types
}

# An input's field holds its position under this key. A program keeps the metadata of what it passes
# through, so such an output gets its own Spark type again, like a variant or a user-defined one.
_POSITION = b"jitform.spark.position"


class SparkTypes:
    """As the session of `df` lays them out."""

    def __init__(self, df: Any) -> None:
        settings = df.sparkSession.conf
        self._spark = importlib.import_module("pyspark.sql.types")
        self._fields = df.schema.fields
        self._zone = settings.get("spark.sql.session.timeZone")
        self._is_large = settings.get("spark.sql.execution.arrow.useLargeVarTypes") == "true"

    def input_schema(self) -> pa.Schema:
        """A column that Arrow cannot hold is an error only for a program that uses it."""
        fields = []
        for i, field in enumerate(self._fields):
            try:
                type = self._to_arrow(field.dataType)
            except TypeError as cause:
                fields.append(pa.field(field.name, stand_in(field.name, 0, cause, None).type))
            else:
                fields.append(pa.field(field.name, type, field.nullable, {_POSITION: str(i)}))
        return pa.schema(fields)

    def arrow_schema(self, struct: Any) -> pa.Schema:
        return pa.schema(self._to_arrow(struct))

    def result_type(self, outputs: pa.Schema) -> Any:
        fields = []
        for field in outputs:
            position = (field.metadata or {}).get(_POSITION)
            try:
                if position is None:
                    type = self._to_spark(field.type)
                else:
                    type = self._fields[int(position)].dataType
            except TypeError:
                message = f"output `{field.name}` is {field.type}, which Spark lacks. CAST it"
                raise Error(message, "unsupported") from None
            fields.append(self._spark.StructField(field.name, type, field.nullable))
        return self._spark.StructType(fields)

    def _to_arrow(self, given: Any) -> pa.DataType:
        def field(name: str, type: Any, nullable: bool = False) -> pa.Field:
            return pa.field(name, self._to_arrow(type), nullable)

        if isinstance(given, self._spark.UserDefinedType):
            return self._to_arrow(given.sqlType())
        match name := type(given).__name__:
            case "StringType" | "CharType" | "VarcharType":
                return pa.large_string() if self._is_large else pa.string()
            case "BinaryType":
                return pa.large_binary() if self._is_large else pa.binary()
            case "DecimalType":
                return pa.decimal128(given.precision, given.scale)
            case "TimestampType":
                return pa.timestamp("us", self._zone)
            case "ArrayType":
                return pa.list_(field("element", given.elementType, given.containsNull))
            case "MapType":
                value = field("value", given.valueType, given.valueContainsNull)
                return pa.map_(field("key", given.keyType), value)
            case "StructType":
                return pa.struct(field(f.name, f.dataType, f.nullable) for f in given.fields)
            case "VariantType":
                return _tagged([("value", pa.binary())], "metadata", {"variant": "true"})
            case "GeometryType" | "GeographyType":
                tags = {name.removesuffix("Type").lower(): "true", "srid": str(given.srid)}
                return _tagged([("srid", pa.int32())], "wkb", tags)
        if name not in _PLAIN:
            raise TypeError(f"jitform has no type for Spark's {given.simpleString()}")
        return _PLAIN[name]

    def _to_spark(self, type: pa.DataType) -> Any:
        spark = self._spark
        if pa.types.is_dictionary(type):
            return self._to_spark(type.value_type)
        if pa.types.is_decimal(type):
            return spark.DecimalType(type.precision, type.scale)
        if pa.types.is_timestamp(type) and type.tz is not None:
            return spark.TimestampType()
        if pa.types.is_map(type):
            return spark.MapType(self._to_spark(type.key_type), self._to_spark(type.item_type))
        if isinstance(type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
            return spark.ArrayType(self._to_spark(type.value_type))
        if pa.types.is_struct(type):
            fields = [spark.StructField(f.name, self._to_spark(f.type), f.nullable) for f in type]
            return spark.StructType(fields)
        if (kind := getattr(spark, _SPARK_NAMES.get(type.id, ""), None)) is None:
            raise TypeError(type)
        return kind()


def _tagged(first: list[tuple[str, pa.DataType]], last: str, tags: dict[str, str]) -> pa.DataType:
    """A struct that Spark knows for one of its own types by the metadata of its last field."""
    fields = [pa.field(name, type, False) for name, type in first]
    return pa.struct([*fields, pa.field(last, pa.binary(), False, tags)])
