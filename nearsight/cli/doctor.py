"""`nearsight doctor`."""

from dataclasses import asdict

from typer import Exit

import nearsight as ns
from nearsight.cli.app import Json, app
from nearsight.cli.output import print_json, print_table


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check the installation, the device in use, the models and the store."""
    findings = ns.diagnose()
    healthy = all(finding.ok for finding in findings)
    if as_json:
        usable = all(finding.ok for finding in findings if finding.subject == "Device")
        device = ns.device().name if usable else None
        print_json({"ok": healthy, "device": device, "findings": list(map(asdict, findings))})
    else:
        rows = ([it.subject, "ok" if it.ok else "PROBLEM", it.detail] for it in findings)
        print_table(["Check", "State", "Detail"], rows)
    if not healthy:
        raise Exit(1)
