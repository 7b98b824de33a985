"""One sentence through each interface, many clients at once, and a soak with a glossary for each client."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import psutil
from gradio_client import Client

from benchmarks.common import COMMAND, T5, command, parser, read, row, served, timed
from lorelingo import Translator


def median(work: Callable[[str], object], lines: Sequence[str]) -> float:
    work("Warm up.")
    return 1000 * statistics.median(timed(partial(work, line))[1] for line in lines)


def soak(url: str, models: list[str], lines: Sequence[str], seconds: float, server: psutil.Process) -> None:
    deadline = time.monotonic() + seconds

    def visit(number: int) -> tuple[int, int]:
        answers = wrong = 0
        with httpx.Client(base_url=url + "gradio_api/call/translate", timeout=120) as client:
            while time.monotonic() < deadline:
                line = f"Zorn said: {lines[(31 * number + answers) % len(lines)]}"
                data = [line, models[number % len(models)], "en", "de", {"Zorn": f"Held{number}x"}, ""]
                answer = client.get(
                    client.post(url + "gradio_api/call/translate", json={"data": data}).json()["event_id"]
                ).text
                answers, wrong = (
                    answers + 1,
                    wrong + ("event: complete" not in answer or answer.count(f"Held{number}x") != 2),
                )
        return answers, wrong

    with ThreadPoolExecutor(32) as pool:
        results, memory = pool.map(visit, range(32)), []
        for _ in range(4):
            time.sleep(seconds / 4)
            memory.append(server.memory_info().rss >> 20)
        answers, wrong = map(sum, zip(*results, strict=True))
    print(
        f"32 clients for {seconds:.0f} s: {answers:,} answers, {wrong} wrong or failed. MB at each quarter: {memory}."
    )


def main() -> None:
    made = parser(__doc__)
    made.add_argument("--adapter", action="append", default=[], help="en→de adapters for the soak")
    made.add_argument("--soak", type=float, default=120, metavar="SECONDS")
    options = made.parse_args()
    lines = read(options.data / "terminology/wmt25-ende.jsonl", "en", "de").sources
    row("One sentence", "Median ms")
    row("Python", median(Translator.load(T5, "en", "de").translate, lines[:40]))
    one = [*COMMAND, "translate", "--model", T5, "--from", "en", "--to", "de"]
    row("Command", median(lambda line: subprocess.run([*one, line], capture_output=True, check=True), lines[:5]))
    command("Command, in seconds and MB", *one[len(COMMAND) :], lines[0])
    row("--help", median(lambda _: subprocess.run([*COMMAND, "--help"], capture_output=True, check=True), lines[:5]))
    started = time.monotonic()
    models = [f"--model={model}" for model in (T5, *options.adapter)]
    with served(*models) as (url, pid):
        http = httpx.Client(base_url=url, timeout=120)

        def post(line: str) -> None:
            http.post("translate", json={"q": line, "source": "en", "target": "de"}).raise_for_status()

        post("Hello.")
        row("From `serve` to its first translation", 1000 * (time.monotonic() - started))
        row("HTTP /translate", median(post, lines[:40]))
        client = Client(url, verbose=False)
        row("gradio_client", median(partial(client.predict, api_name="/translate"), lines[:40]))
        for clients, count in ((1, 100), (16, 400)):
            with ThreadPoolExecutor(clients) as pool:
                seconds = timed(partial(list, pool.map(post, lines[100 : 100 + count])))[1]
            print(f"{clients} clients: {count / seconds:.1f} lines a second.")
        if options.adapter:
            soak(url, client.predict(api_name="/systems")[1:], lines, options.soak, psutil.Process(pid))
    from benchmarks import peers

    stock = peers.generate(*peers.stock(T5), "translate English to German: ", beams=4)
    row("transformers, beam 4", median(lambda line: stock([line]), lines[:40]))


if __name__ == "__main__":
    main()
