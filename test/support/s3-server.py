"""OpenStack Swift with its S3 API, in one process on free loopback ports. Usage: s3-server.py FOLDER KEY SECRET

Prints the endpoint once it answers. The key has the form ACCOUNT:USER. The user "reader" of that account has the
same secret, and may do nothing.
"""
import eventlet

eventlet.monkey_patch()

import json
import logging
import os
import socket
import sys

from eventlet import hubs, wsgi
from swift.common import utils

folder, key, secret = sys.argv[1:]
account_name, user = key.split(":")

# These are read as the modules below are loaded. Without them Swift wants /etc/swift and syslog.
utils.HASH_PATH_SUFFIX = b"test"
utils.SWIFT_CONF_FILE = f"{folder}/swift.conf"
utils.ThreadSafeSysLogHandler = lambda *args, **options: logging.StreamHandler()

from swift.account import server as account
from swift.common.middleware import copy, listing_formats, slo, tempauth
from swift.common.middleware.s3api import s3api
from swift.common.ring import RingBuilder
from swift.common.wsgi import SwiftHttpProtocol
from swift.container import server as container
from swift.obj import mem_server as objects
from swift.proxy import server as proxy


class Cache:
    """Stands where memcached would, since there is only one process."""

    values = {}

    def get(self, name, **options):
        return json.loads(self.values.get(name, "null"))

    def set(self, name, value, **options):
        self.values[name] = json.dumps(value)

    def delete(self, name, **options):
        self.values.pop(name, None)


def serve(app):
    listener = eventlet.listen(("127.0.0.1", 0), backlog=256, reuse_port=False)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    options = dict(protocol=SwiftHttpProtocol, capitalize_response_headers=False, log_output=False)
    eventlet.spawn(wsgi.server, listener, app, **options)
    return listener.getsockname()[1]


PATIENCE_SECONDS = "60"
settings = {
    "swift_dir": folder,
    "devices": folder,
    "mount_check": "false",
    "log_level": "ERROR",
    "account_autocreate": "true",
    "conn_timeout": PATIENCE_SECONDS,
    "node_timeout": PATIENCE_SECONDS,
    # An object is then always listed by the time that its PUT returns, as in S3.
    "container_update_timeout": PATIENCE_SECONDS,
    # Short pages, so that a few dozen objects need several.
    "max_bucket_listing": "20",
    f"user_{account_name}_{user}": f"{secret} .admin",
    f"user_{account_name}_reader": secret,
}

os.mkdir(f"{folder}/disk")
for name, server in {"account": account, "container": container, "object": objects}.items():
    port = serve(server.app_factory(settings))
    ring = RingBuilder(1, 1, 0)
    ring.add_dev(dict(id=0, region=0, zone=0, weight=1, ip="127.0.0.1", port=port, device="disk"))
    ring.rebalance()
    ring.get_ring().save(f"{folder}/{name}.ring.gz")

pipeline = proxy.Application(settings)
for middleware in [slo, copy, tempauth, s3api, listing_formats]:
    pipeline = middleware.filter_factory(settings)(pipeline)

cache = Cache()
port = serve(lambda request, respond: pipeline({**request, "swift.cache": cache}, respond))
print(f"http://127.0.0.1:{port}", flush=True)
# It ends with its input, so that it never outlives a test that was killed.
hubs.trampoline(sys.stdin.fileno(), read=True)
os._exit(0)
