import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError
from libretranslatepy import LibreTranslateAPI

from lorelingo import LorelingoError
from lorelingo.ui.pool import Pool
from lorelingo.ui.settings import Settings
from tests.support import toy

LINE = "red wolf sees old king."


def test_clients_translate(serve, base, adapter, cli, corpora):
    url = serve("--model", adapter, "--model", base)
    libre, client = LibreTranslateAPI(url), Client(url, verbose=False)
    assert libre.languages()[0] == {"code": "en", "name": "English", "targets": ["zh-Hant"]}
    assert libre.translate(LINE, "auto", "zt") == toy.render(LINE, toy.LORE)
    answer = httpx.post(url + "translate", json={"q": [LINE, ""], "source": "en", "target": "zh-TW", "model": "toy"})
    assert answer.json() == {"translatedText": [toy.render(LINE), ""]}
    assert "No system" in httpx.post(url + "translate", json={"q": "a", "source": "en", "target": "de"}).json()["error"]
    assert client.predict(api_name="/systems") == ["lore", "toy"]

    def ask(number):
        return client.predict(
            LINE, ["lore", "toy"][number % 2], glossary={"wolf": f"獸{number}號"}, api_name="/translate"
        )

    with ThreadPoolExecutor(8) as pool:
        for number, result in enumerate(pool.map(ask, range(24))):
            assert f"獸{number}號" in result["text"] and "帝王"[number % 2] in result["text"]
    rows = [json.loads(line) for line in corpora.test.read_text(encoding="utf-8").splitlines()]
    served = client.predict(
        [row["en"] for row in rows], [row["zh-Hant"] for row in rows], "en", "tw", ["toy"], api_name="/compare"
    )
    assert (
        served["systems"][0]["bleu"]
        == json.loads(cli("compare", corpora.test, "--model", base, "--json").out)["systems"][0]["bleu"]
    )
    for headers in ({"Origin": "https://example.org"}, {"Host": "example.org"}, {"X-Forwarded-For": "192.0.2.1"}):
        assert httpx.get(url + "languages", headers=headers).status_code == 403


def test_auth_covers_the_routes(serve, base):
    url = serve("--model", base, "--auth", "ann:secret")
    fields = {"q": LINE, "source": "en", "target": "zh"}
    for path in ("translate", "languages", "gradio_api/queue/join", "gradio_api/call/translate", "gradio_api/upload"):
        assert httpx.post(url + path, json=fields | {"data": [], "api_key": "wrong"}).status_code == 401
    assert httpx.get(url + "config").status_code == 401
    assert LibreTranslateAPI(url, "secret").translate(LINE, "en", "zh") == toy.render(LINE)
    assert Client(url, auth=("ann", "secret"), verbose=False).predict(LINE, api_name="/translate")[
        "text"
    ] == toy.render(LINE)


def test_a_shared_server_keeps_its_secrets_and_limits(serve, hub, base, adapter):
    for name, private in (("me/listed", True), ("me/secret", True), ("me/open", False)):
        hub.add(name, base, private)
    url = serve("--model", "me/listed", "--model", base, "--shared")
    client = Client(url, verbose=False, token=False)
    for model in ("me/listed", "me/open"):
        assert client.predict(LINE, model, api_name="/translate")["text"] == toy.render(LINE)
    for model, text, cause in (
        ("me/secret", LINE, "401"),
        (str(adapter), LINE, "not a Hub id"),
        ("toy", "a" * 20_001, "limit"),
    ):
        with pytest.raises(AppError, match=cause):
            client.predict(text, model, api_name="/translate")
    assert not [token for _, path, token in hub.requests if token and "listed" not in path]
    config = httpx.get(url + "config").text
    assert str(base.parent) not in config and "train-start" not in config
    assert httpx.get(f"{url}gradio_api/file={base}/config.json").status_code == 403
    assert "limit" in httpx.post(url + "translate", data={"q": "a" * 20_001, "target": "zh"}).json()["error"]
    assert httpx.post(url + "translate", content=b"a" * (5 << 20)).status_code == 413
    link = {"path": hub.url + "/big", "meta": {"_type": "gradio.FileData"}}
    assert httpx.post(url + "gradio_api/call/translate", json={"data": [link]}).status_code == 400


def test_the_least_recently_used_model_goes(base, adapter, monkeypatch):
    pool = Pool(Settings((str(base), str(adapter)), memory=1))
    monkeypatch.setattr(
        "lorelingo.ui.pool._OVERHEAD",
        0.4 * (1 << 20) / pool.translator(pool.offer("toy"), "en", "tw").system.backend.size,
    )
    first, second = (pool.translator(pool.offer(name), "en", "tw") for name in ("toy", "lore"))
    assert pool.translator(pool.offer("toy"), "en", "tw") is first
    pool.translator(pool.offer("toy"), "en", "zh-Hans")
    assert pool.translator(pool.offer("toy"), "en", "tw") is first
    assert pool.translator(pool.offer("lore"), "en", "tw") is not second


def test_a_model_of_either_chinese_is_offered_in_the_wanted_script(base, tmp_path):
    folder = shutil.copytree(base, tmp_path / "stock", ignore=shutil.ignore_patterns("lorelingo.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": "en", "target_lang": "zh"}))
    for wanted in ("zh-Hant", "zh-Hans"):
        pool = Pool(Settings((str(folder),), target=wanted))
        assert pool.direction(pool.offer("stock")) == ("en", wanted)


def test_visitors_cannot_fill_the_disk(hub, base):
    hub.add("me/open", base)
    pool = Pool(Settings(shared=True))
    pool._spent = pool.settings.limits.disk_bytes - 1000
    with pytest.raises(LorelingoError, match="left for visitors"):
        pool.translator(pool.offer("me/open"), "en", "tw")
    assert not [path for _, path, _ in hub.requests if "resolve" in path]
