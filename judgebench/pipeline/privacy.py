"""Which hosts receive a run's text."""

import os
from urllib.parse import parse_qs

from judgebench.messages import Phrases
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.hosts import UNKNOWN_HOST, host_of, is_this_machine, refuse_remote_hosts, route
from judgebench.models.settings import ModelSettings
from judgebench.report.mlflow.store import Tracker

_DATABASES = ("postgresql", "mysql", "mssql")
# Options by which a database driver connects somewhere other than the address's host.
_OTHER_HOST = {"host", "hostaddr", "service", "server", "dsn", "odbc_connect", "read_default_file"}


def _tracking_hosts(tracker: Tracker) -> list[str]:
    if tracker.database:
        return []
    scheme = tracker.uri.partition(":")[0].partition("+")[0].lower()
    if scheme in ("http", "https"):
        return route(tracker.uri)
    if scheme.startswith("databricks"):
        return ["Databricks"]
    if _OTHER_HOST & parse_qs(tracker.uri.partition("?")[2].lower()).keys():
        return [UNKNOWN_HOST]
    host = host_of(tracker.uri)
    return [] if scheme in _DATABASES and is_this_machine(host) else [host]


class Recipients:
    def __init__(self, tracker: Tracker, local_only: bool, ray: RaySettings | None = None) -> None:
        self._local_only = local_only
        self._ray = ray or RaySettings()
        self.senders: dict[str, list[str]] = {}
        self._add("MLflow (tracking_uri)", _tracking_hosts(tracker))
        if local_only and not tracker.database:
            # MLflow's client offers no way to look at a redirect before it follows it.
            os.environ["MLFLOW_ALLOW_HTTP_REDIRECTS"] = "false"

    def add_model(self, settings: ModelSettings) -> None:
        hosts = settings.hosts(self._ray)
        if self._local_only and self._ray.recipient in hosts:
            self._ray.refuse_other_machines()
        self._add(settings.display_name, hosts)

    def _add(self, sender: str, hosts: list[str]) -> None:
        if self._local_only:
            refuse_remote_hosts(sender, hosts)
        for host in hosts:
            self.senders[host] = list(dict.fromkeys([*self.senders.get(host, []), sender]))

    def statement(self, verb: str = "will", language: str = "en") -> str:
        say, mood = Phrases(language, "spending"), "_dry" if verb == "would" else ""
        hosts = [say("recipient", host=host, senders=say("and").join(names)) for host, names in self.senders.items()]
        return say(("text_sent" if hosts else "nothing_leaves") + mood, hosts="; ".join(hosts))
