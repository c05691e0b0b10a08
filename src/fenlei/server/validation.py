"""What is wrong with a malformed request. pydantic says that in English only."""

from collections.abc import Mapping
from typing import Any

from fenlei.core.errors import InputError
from fenlei.core.messages import Message

INTEGER = Message("Input should be a valid integer")
NUMBER = Message("Input should be a valid number")
BOOLEAN = Message("Input should be a valid boolean")
LIST = Message("Input should be a valid list")
OBJECT = Message("Input should be an object")
INVALID = Message("Input is not valid")

# By pydantic's types of error. The values are those of an error's `ctx`.
FAULTS = {
    "missing": Message("Field required"),
    "string_type": Message("Input should be a valid string"),
    "string_unicode": Message("Input should be valid Unicode"),
    "int_type": INTEGER,
    "int_parsing": INTEGER,
    "int_from_float": INTEGER,
    "float_type": NUMBER,
    "float_parsing": NUMBER,
    "finite_number": NUMBER,
    "bool_type": BOOLEAN,
    "bool_parsing": BOOLEAN,
    "list_type": LIST,
    "tuple_type": LIST,
    "dict_type": OBJECT,
    "model_type": OBJECT,
    "model_attributes_type": OBJECT,
    "greater_than": Message("Input should be greater than {gt}"),
    "greater_than_equal": Message("Input should be greater than or equal to {ge}"),
    "less_than": Message("Input should be less than {lt}"),
    "less_than_equal": Message("Input should be less than or equal to {le}"),
    "too_long": Message("List should have at most {max_length} items"),
    "string_too_long": Message("String should have at most {max_length} characters"),
    "string_too_short": Message("String should have a length of at least {min_length}"),
    "literal_error": Message("Input should be one of: {expected}"),
}


def described(fault: Mapping[str, Any]) -> Message:
    """One of the errors of a `RequestValidationError`."""
    if fault["type"] == "json_invalid":
        return Message("It is not JSON: there is a mistake at character {place}", place=fault["loc"][-1])
    field = ".".join(map(str, fault["loc"][1:] or fault["loc"]))
    return Message("{field}: {cause}", field=field, cause=_cause(fault["type"], dict(fault.get("ctx", {}))))


def _cause(kind: str, values: dict[str, Any]) -> Message:
    if isinstance(error := values.get("error"), InputError):
        return error.message
    if "expected" in values:
        values["expected"] = values["expected"].replace(" or ", ", ")
    return FAULTS.get(kind, INVALID)(**values)
