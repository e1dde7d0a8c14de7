import pytest

from tests.loopback_server import Response
from tests.models.asking import ask, build_model, preset, replies


@pytest.mark.parametrize(("signature", "trusted"), [("other", True), ("fp_ollama", False)])
def test_the_ollama_preset_takes_v1_only_from_another_server(serve, signature, trusted):
    choices = '[{"message":{"content":"Hi"},"finish_reason":"stop"}]'
    raw = f'{{"system_fingerprint":"{signature}","choices":{choices}}}'.encode()
    server = serve(lambda body: Response(status=404, raw=b"no route") if "truncate" in body else Response(raw=raw))
    (reply,) = replies(build_model(preset("ollama", name="m", base_url=server.base_url), None), [ask()])
    assert reply.text == "Hi" if trusted else "/api/chat" in reply.error
