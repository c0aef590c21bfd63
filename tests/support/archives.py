"""Archives for artifacts, and a server of them."""

import hashlib
import io
import tarfile
import zipfile

from .http import Reply


def entry(name, kind=tarfile.REGTYPE, target="", mode=0o644):
    info = tarfile.TarInfo(name)
    info.type, info.linkname, info.mode, info.mtime = kind, target, mode, 1_700_000_000
    return info


def tar(files, compression="gz"):
    """Each key is a name or an entry(), and each value its bytes."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as archive:
        for key, data in files.items():
            info = entry(key) if isinstance(key, str) else key
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return content.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


class Shelf:
    """Serves what is put on it. An answer may also be a function, as for rig.server."""

    def __init__(self, rig):
        self.answers = {}
        self.server = rig.server(self._answer)

    def _answer(self, request):
        answer = self.answers.get(request.path.split("?")[0], Reply("", 404))
        return answer(request) if callable(answer) else answer

    def put(self, name, content, answer=None):
        """Returns the job's `artifact`."""
        self.answers[f"/{name}"] = answer or Reply(content)
        return {"url": f"{self.server.url}/{name}", "sha256": hashlib.sha256(content).hexdigest()}

    def downloads(self, name):
        return sum(request.path == f"/{name}" for request in self.server.requests)
