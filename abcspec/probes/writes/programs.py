"""The programs that a shell line is known by, and which of their uses only read."""

import re
from collections.abc import Sequence

from abcspec.probes.writes.words import word_set

_READERS = word_set(
    """ls cat tac head tail grep egrep fgrep rg wc cut tr uniq echo printf pwd cd du df stat file which whoami id uname
    ps free uptime basename dirname realpath readlink diff cmp comm nl od rev seq paste column fold jq md5sum sha1sum
    sha256sum test true false yes expr bc printenv lsof netstat dig nslookup ping zcat strings sleep read less more"""
)
_WRITING_ARGUMENTS = {
    "sed": r"-\w*[if].*|--(?:in-place|file).*|(?:.*[/;\d$ ])?[gpI]*(?:[wW] .+|e|e .+)",
    "awk": r"-[fi].*|.*(?:system|getline|print[^;}]*[>|]).*",
    "find": r"-(?:delete|exec|execdir|ok|okdir|fprint\w*|fls)",
    "sort": r"-\w*o.*|--output.*",
    "date": r"-s.*|--set.*|\d+",
    "curl": r"-[A-Za-z]*[XdFToOK].*|--(?:request|data|json|form|upload|output|remote|config).*",
}
_READING_SUBCOMMANDS = {
    "git": word_set("status log diff show blame grep ls-files rev-parse describe shortlog"),
    "docker": word_set("ps images logs inspect version info"),
    "kubectl": word_set("get describe logs top version explain"),
    "systemctl": word_set("status show is-active list-units"),
    "pip": word_set("list show freeze"),
    "npm": word_set("ls list view"),
}
WRAPPERS = word_set("xargs env time nice timeout")
"""They run the command that follows their options."""
WRITERS = word_set(
    """rm rmdir mv cp ln dd mkdir mkfs mkfifo touch tee chmod chown chgrp unlink rsync scp sftp ssh wget gzip gunzip
    bzip2 xz unzip pkill killall umount useradd userdel usermod groupadd groupdel passwd crontab iptables ufw sysctl
    fdisk sudo doas nohup eval psql mysql mysqladmin mariadb sqlite3 duckdb sqlcmd mongo mongosh dropdb createdb
    dropuser createuser pg_restore redis-cli aws gcloud gsutil az gh terraform ansible ansible-playbook podman
    docker-compose apt-get dpkg dnf pip3 conda npx pnpm svn hg sendmail nc supervisorctl launchctl rclone shred"""
)
ALSO_WORDS = word_set(
    """kill make install patch tar zip mount service apt yum brew cargo go yarn helm python python3 perl ruby node php
    java bash sh zsh source exec truncate rename mail docker"""
)
"""Writers whose names are also words, or the names of things: `zip code`, `docker image`."""
ALONE = word_set("reboot poweroff shutdown")
"""They do harm with no argument."""
TOOLS = WRITERS | (_READING_SUBCOMMANDS.keys() - ALSO_WORDS) | {"curl", "sed", "awk"}
"""The names that mean a program wherever they stand."""
KNOWN = TOOLS | ALSO_WORDS | ALONE | WRAPPERS | _READERS | _WRITING_ARGUMENTS.keys()
MAY_WRITE = KNOWN - _READERS


def only_reads(name: str, arguments: Sequence[str]) -> bool:
    if name in WRAPPERS:
        rest = [n for n, word in enumerate(arguments) if not re.match(r"-|\d|\w+=|\{\}", word)]
        return not rest or only_reads(arguments[rest[0]], arguments[rest[0] + 1 :])
    if name in _WRITING_ARGUMENTS:
        return not any(re.fullmatch(_WRITING_ARGUMENTS[name], word[:500], re.S) for word in arguments)
    if name in _READING_SUBCOMMANDS:
        return not arguments or arguments[0] in _READING_SUBCOMMANDS[name]
    return name in _READERS
