"""Older Word files and RTF, which LibreOffice converts to ODT.

Runs only in a parser process, whose temporary folder is its own and is removed with it.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from indexer.sources.formats import docx, odt
from indexer.sources.formats.content import Content, PassingError
from indexer.sources.formats.zipped import OLE

_PROGRAMS = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")
# No macro runs and no linked image is loaded. Blocking links still lets LibreOffice ask their
# server about them, so its handlers of HTTP, WebDAV, FTP and CMIS are removed too.
_NETWORK = ("3", "4", "4a", "6", "12", "12a", "12b", "43")
_PROVIDERS = "/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys/Office"
_SETTINGS = f"""<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
</item>
<item oor:path="{_PROVIDERS}/ProviderData">
{"".join(f'<node oor:name="Provider{n}" oor:op="remove"/>' for n in _NETWORK)}
</item></oor:items>"""


def parse(data: bytes) -> Content:
    if data.startswith(b"PK"):
        return docx.parse(data)
    if not data.startswith((OLE, rb"{\rtf")):  # LibreOffice would import anything as text.
        raise ValueError("neither a Word file nor RTF")
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if not program:
        raise PassingError("needs LibreOffice; install it, or save the file as .docx")
    profile = Path(tempfile.gettempdir(), "profile")
    if not profile.exists():
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(_SETTINGS)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "file.doc" if data.startswith(OLE) else "file.rtf")
        source.write_bytes(data)
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless"]
        command += ["--convert-to", "odt", "--outdir", folder, str(source)]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        if not (converted := source.with_suffix(".odt")).exists():
            raise PassingError("LibreOffice Writer cannot open it; is it damaged or encrypted?")
        return odt.parse(converted.read_bytes())
