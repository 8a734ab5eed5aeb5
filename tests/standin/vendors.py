"""What each model vendor puts on the wire. `local` is a Chat Completions server, with llama.cpp's errors."""

from tests.standin.web import Response

OUTPUT_TOKENS = 50

ERRORS = {
    "anthropic": {
        "rate_limit": (429, "rate_limit_error", "This request would exceed your rate limit."),
        "outage": (529, "overloaded_error", "Overloaded"),
        "too_large": (400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum"),
        "key": (401, "authentication_error", "Invalid API key"),
        "missing": (404, "not_found_error", "Not found"),
    },
    "openai": {
        "rate_limit": (429, "rate_limit_exceeded", "Rate limit reached for requests"),
        "outage": (503, "server_error", "The engine is currently overloaded, please try again later."),
        "too_large": (400, "context_length_exceeded", "Your input exceeds the context window of this model."),
        "key": (401, "invalid_api_key", "Incorrect API key provided."),
        "missing": (404, "model_not_found", "The model does not exist or you do not have access to it."),
    },
    "google": {
        "rate_limit": (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."),
        "outage": (503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
        "too_large": (
            400,
            "INVALID_ARGUMENT",
            "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
        ),
        "key": (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
        "missing": (404, "NOT_FOUND", "The model is not found for API version v1beta."),
    },
    "local": {
        "rate_limit": (429, "rate_limit_error", "Too many requests"),
        "outage": (503, "unavailable_error", "Loading model"),
        "too_large": (
            400,
            "exceed_context_size_error",
            "request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it",
        ),
        "key": (401, "authentication_error", "Invalid API Key"),
        "missing": (404, "not_found_error", "File Not Found"),
    },
}


def failure(provider, reply):
    status, kind, message = ERRORS[provider][reply.error]
    error = {"message": f"{message} {reply.text}".strip()}
    headers = {"retry-after": reply.retry_after} if reply.retry_after else {}
    if provider == "anthropic":
        return Response(status, {"type": "error", "error": error | {"type": kind}}, headers)
    if provider == "google":
        details = [
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{reply.retry_after}s"}
        ]
        details = details if reply.retry_after else []
        if reply.error == "key":
            details = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}]
        return Response(status, {"error": error | {"code": status, "status": kind, "details": details}})
    if provider == "openai":
        error |= {"type": "invalid_request_error" if status < 429 else kind, "param": None, "code": kind}
        return Response(status, {"error": error}, headers)
    return Response(status, {"error": error | {"code": status, "type": kind}}, headers)


def listing(provider, models, query):
    """Anthropic and Google give pages, here of one model each."""
    if provider == "anthropic":
        at = models.index(query["after_id"]) + 1 if "after_id" in query else 0
        id = models[at]
        data = [{"type": "model", "id": id, "display_name": id, "created_at": "2026-01-01T00:00:00Z"}]
        return {"data": data, "has_more": at + 1 < len(models), "first_id": id, "last_id": id}
    if provider == "google":
        at = int(query.get("pageToken", 0))
        method = "embedContent" if "embedding" in models[at] else "generateContent"
        page = {"models": [{"name": f"models/{models[at]}", "supportedGenerationMethods": [method]}]}
        return page | ({"nextPageToken": str(at + 1)} if at + 1 < len(models) else {})
    return {
        "object": "list",
        "data": [{"id": id, "object": "model", "created": 1, "owned_by": "system"} for id in models],
    }


def _message(model, reply, tokens):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": reply.text}],
        "stop_reason": {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}[reply.finish],
        "stop_sequence": None,
        "usage": {"input_tokens": tokens, "output_tokens": OUTPUT_TOKENS},
    }


def _response(model, reply, tokens):
    cut = reply.finish == "length"
    status = "incomplete" if cut else "completed"
    content = {"type": "output_text", "text": reply.text, "annotations": []}
    if reply.finish == "refusal":
        content = {"type": "refusal", "refusal": reply.text}
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1790000000,
        "model": model,
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": [
            {"type": "message", "id": "msg_1", "role": "assistant", "status": status, "content": [content]}
        ],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": tokens + OUTPUT_TOKENS,
        },
    }


def _content(model, reply, tokens):
    candidate = {"finishReason": {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[reply.finish]}
    if reply.finish != "refusal":
        candidate["content"] = {"role": "model", "parts": [{"text": reply.text}]}
    usage = {
        "promptTokenCount": tokens,
        "candidatesTokenCount": OUTPUT_TOKENS - 20,
        "thoughtsTokenCount": 20,
        "totalTokenCount": tokens + OUTPUT_TOKENS,
    }
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model, "responseId": "1"}


def _completion(model, reply, tokens):
    message = {"role": "assistant", "content": reply.text}
    if reply.finish == "refusal":
        message |= {"content": None, "refusal": reply.text}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1790000000,
        "model": model,
        "choices": [
            {
                "index": 0,
                "message": message,
                "finish_reason": "length" if reply.finish == "length" else "stop",
            }
        ],
        "usage": {
            "prompt_tokens": tokens,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": tokens + OUTPUT_TOKENS,
        },
    }


PROTOCOLS = {
    "anthropic": ("v1/messages", lambda body: [body["system"], body["messages"]], _message),
    "openai": ("v1/responses", lambda body: [body.get("instructions") or [], body["input"]], _response),
    "google": (
        "v1beta/models/(.+):generateContent",
        lambda body: [body["systemInstruction"], body["contents"]],
        _content,
    ),
    "local": ("v1/chat/completions", lambda body: body["messages"], _completion),
}
"""The route, where a request has its prompt, and the reply."""
