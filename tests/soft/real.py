"""Lists the findings on real multi-threaded programs. False sharing in a batch tool fails it."""
import getpass
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from threading import Thread

from harness import c2c_json, memprof, need
from programs import write_text
from sharing import FALSE, MIXED, record

SERVER_SECONDS = 5


def show(name, path):
    report = c2c_json(path)
    print(f"{name}: {report['summary']['samples']} samples, {len(report['lines'])} findings")
    for line in report["lines"]:
        code = dict.fromkeys(str(access["symbol"]) for access in line["accesses"])
        print(f"  {line['share']:6.1%} {line['verdict']} ({line['evidence']}): {', '.join(code)}")
    return not any(line["verdict"] in (FALSE, MIXED) for line in report["lines"])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def load(port):
    """Batches are long, so that both of the server's workers stay busy while this one sleeps."""
    clients = [socket.create_connection(("127.0.0.1", port), timeout=10) for _ in range(4)]
    batch = b"".join(b"set k%d 0 0 5 noreply\r\nvalue\r\nmg k%d q\r\n" % (key, key + 5000)
                     for key in range(5000)) + b"mn\r\n"
    deadline = time.monotonic() + SERVER_SECONDS + 1
    while time.monotonic() < deadline:
        for client in clients:
            client.sendall(batch)
        for client in clients:
            assert client.recv(64) == b"MN\r\n"


def record_memcached(path):
    port = free_port()
    with subprocess.Popen([need("memcached"), "-l", "127.0.0.1", "-p", str(port), "-U", "0", "-t",
                           "2", "-u", getpass.getuser()]) as server:
        try:
            time.sleep(0.5)
            assert server.poll() is None, "memcached did not start"
            (clients := Thread(target=load, args=[port])).start()
            memprof("record", "--source", "soft", "-o", path, "--pid", server.pid, "--", "sleep",
                    SERVER_SECONDS)
            clients.join()
        finally:
            server.terminate()


def main():
    with tempfile.TemporaryDirectory() as folder:
        path, text = Path(folder, "perf.data"), write_text(Path(folder, "text"), 32)
        passed = True
        for command in (["xz", "-T2", "-3", "--block-size=4M", "-kf"],
                        ["zstd", "-T2", "-12", "-qf"],
                        ["sort", "--parallel=2", "-o", "/dev/null", text],
                        ["pigz", "-p2", "-9", "-kf"]):
            record(path, *command, text)
            passed &= show(command[0], path)
        record_memcached(path)
        show("memcached", path)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
