"""GitHub's OpenAPI description: it checks what is said, and fills in required fields that nobody reads."""

import functools
import hashlib
import json
import os
from pathlib import Path

from jsonschema_rs import Draft4Validator

SOURCE = Path(__file__).parents[2] / ".tools" / "openapi" / "api.github.com.json"
MISSING = "GitHub's OpenAPI description is missing: install npm, then run script/fetch-openapi"

_UNCHECKED_FORMATS = dict.fromkeys(("uri", "email"), lambda _: True)
_validators = {}
_PROSE = {"description", "example", "examples", "title", "discriminator", "x-github-breaking-changes"}
_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}
_BLANK_FORMATS = {"date-time": "2020-01-01T00:00:00Z", "uri": "https://example.invalid/"}


class Description:
    def __init__(self, trimmed):
        self._operations = trimmed["operations"]
        self._webhooks = trimmed["webhooks"]

    def request_faults(self, operation, method, template, query, body):
        described = self._operations[operation]
        if (method, template) != (described["method"], described["path"]):
            yield f"GitHub serves it at {described['method']} {described['path']}"
        for name, text in query.items():
            if schema := described["query"].get(name):
                yield from _faults(_from_query(text, schema), schema, f"query parameter {name}")
            else:
                yield f"there is no query parameter {name}"
        if body is not None or described["needs_body"]:
            yield from _faults(body, described["body"], "request")
            yield from _unknown_fields(body, described["body"], "request")

    def complete_response(self, operation, status, body):
        """The body with its required fields filled in, and what is still wrong with it."""
        responses = self._operations[operation]["responses"]
        if str(status) not in responses:
            # The description lists few of the errors that a route can give.
            return body, [f"GitHub never answers {status}"] if status < 300 else []
        return _complete_and_check(body, responses[str(status)], "response")

    def complete_webhook(self, event, payload):
        name = "-".join(filter(None, [event, payload.get("action")])).replace("_", "-")
        return _complete_and_check(payload, self._webhooks[name], f"webhook {name}")


@functools.cache
def load(operations, events):
    """The description of these operations and events, or None if it has not been fetched."""
    if not SOURCE.exists():
        return None
    key = repr((operations, events, SOURCE.stat().st_mtime_ns, Path(__file__).read_text()))
    cache = SOURCE.with_name(f"trimmed-{hashlib.sha256(key.encode()).hexdigest()[:16]}.json")
    if not cache.exists():
        draft = cache.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(_trim(json.loads(SOURCE.read_bytes()), operations, events)))
        draft.replace(cache)
    return Description(json.loads(cache.read_bytes()))


def _trim(whole, operations, events):
    def plain(node, names_fields=False):
        """JSON Schema with references inlined, from OpenAPI 3.0's dialect."""
        if isinstance(node, list):
            return [plain(item) for item in node]
        if not isinstance(node, dict):
            return node
        if names_fields:
            return {name: plain(value) for name, value in node.items()}
        if "$ref" in node:
            kind, name = node["$ref"].split("/")[2:]
            return plain(whole["components"][kind][name])
        return _allow_null({k: plain(v, k == "properties") for k, v in node.items() if k not in _PROSE})

    def schema(holder):
        return plain(holder).get("content", {}).get("application/json", {}).get("schema", {})

    def operation(method, path, described):
        parameters = plain(described.get("parameters", []))
        return {
            "method": method.upper(),
            "path": path,
            "query": {each["name"]: each["schema"] for each in parameters if each["in"] == "query"},
            "body": schema(described.get("requestBody", {})),
            "needs_body": described.get("requestBody", {}).get("required", False),
            "responses": {status: schema(each) for status, each in described["responses"].items()},
        }

    return {
        "operations": {
            described["operationId"]: operation(method, path, described)
            for path, methods in whole["paths"].items()
            for method, described in methods.items()
            if described["operationId"] in operations
        },
        "webhooks": {
            name: schema(described["post"]["requestBody"])
            for name, described in whole["x-webhooks"].items()
            if name in events
        },
    }


def _allow_null(schema):
    # GitHub's alternatives overlap, so real answers match more than one of them.
    if "oneOf" in schema:
        schema["anyOf"] = schema.pop("oneOf")
    if schema.get("nullable"):
        schema.pop("nullable")
        return {"anyOf": [{"type": "null"}, schema]}
    return schema


def _from_query(text, schema):
    try:
        return json.loads(text) if schema.get("type") in ("integer", "boolean") else text
    except ValueError:
        return text


def _faults(value, schema, where):
    if not schema:
        return []
    if id(schema) not in _validators:
        _validators[id(schema)] = schema, Draft4Validator(schema, formats=_UNCHECKED_FORMATS)
    error = next(_validators[id(schema)][1].iter_errors(value), None)
    return [f"{where} $.{'.'.join(map(str, error.instance_path))}: {error.message[-300:]}"] if error else []


def _unknown_fields(value, schema, where):
    """GitHub ignores a misspelt field, so only a test can notice one."""
    if isinstance(value, list):
        for item in value:
            yield from _unknown_fields(item, schema.get("items", {}), where)
    elif isinstance(value, dict) and "properties" in schema:
        for name, item in value.items():
            if name in schema["properties"]:
                yield from _unknown_fields(item, schema["properties"][name], f"{where}.{name}")
            else:
                yield f"{where} has no field {name}"


def _complete_and_check(value, schema, where):
    completed = _complete(value, schema)
    return completed, _faults(completed, schema, where)


def _complete(value, schema):
    if not isinstance(value, dict | list):
        return value
    for part in schema.get("allOf", ()):
        value = _complete(value, part)
    if choices := [choice for choice in schema.get("anyOf", ()) if choice.get("type") != "null"]:
        fits = (each for each in choices if len(choices) == 1 or not _complete_and_check(value, each, "")[1])
        value = _complete(value, next(fits, choices[0]))
    if isinstance(value, list):
        return [_complete(item, schema.get("items", {})) for item in value]
    fields = schema.get("properties", {})
    absent = {name: _blank(fields.get(name, {})) for name in schema.get("required", ()) if name not in value}
    return {name: _complete(item, fields.get(name, {})) for name, item in (value | absent).items()}


def _blank(schema):
    if "enum" in schema:
        return schema["enum"][0]
    if parts := schema.get("anyOf") or schema.get("allOf"):
        return _blank(parts[0])
    return _BLANK_FORMATS.get(schema.get("format"), _BLANKS.get(schema.get("type")))
