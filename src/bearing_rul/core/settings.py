"""Frozen settings that reject unknown keys and values out of range."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from bearing_rul.core.errors import InputError


class Settings(BaseModel):
    """Base of every settings class. Not strict on types: PyYAML reads `1e-05` as a string."""

    # A class is compiled on its first use, which spares each command those that it never needs.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _yes_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and annotation not in (bool, bool | None):
            raise ValueError("should not be true or false")
        return value


S = TypeVar("S", bound=Settings)


def parse(kind: type[S], value: Any, *, source: str, key: str = "") -> S:
    """Validate `value`, found under `key` in the file `source`; an error names the full key."""
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        faults = [_describe(fault, key) for fault in error.errors()]
        raise InputError(f"{source}: {'; '.join(faults)}") from None


def _describe(fault: Any, prefix: str) -> str:
    key = ".".join(str(part) for part in (prefix, *fault["loc"]) if part != "")
    if fault["type"] == "extra_forbidden":
        return f"{key} is not a known key"
    if fault["type"] == "missing":
        return f"{key} is missing"
    cause = fault["msg"].removeprefix("Value error, ")
    received = "" if isinstance(fault["input"], dict) else f", got {fault['input']!r}"
    return f"{key}: {cause}{received}" if key else f"{cause}{received}"
