"""How the server is configured. Paths are relative to the engine's folder, its working directory."""

import json
import sys

from silkline.node import disk
from silkline.node.install import Installation
from silkline.node.processes import Marker

SETTINGS = {
    "node.name": "local",
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "transport.port": 0,
    "path.data": "data",
    "path.logs": "logs",
    "action.auto_create_index": False,
    "cluster.max_shards_per_node": 3000,
    # The defaults are percentages, which stop writes on a large disk with many gigabytes free.
    "cluster.routing.allocation.disk.watermark.low": "300mb",
    "cluster.routing.allocation.disk.watermark.high": f"{disk.WRITES_RESUME_MB}mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": f"{disk.WRITES_STOP_MB}mb",
}

LOGGING = """\
status = error
appender.file.type = RollingFile
appender.file.name = file
appender.file.fileName = logs/engine.log
appender.file.filePattern = logs/engine.%i.log
appender.file.layout.type = PatternLayout
appender.file.layout.pattern = [%d{ISO8601}][%-5p][%c{1.}]%marker %.-10000m%n
appender.file.policies.type = Policies
appender.file.policies.size.type = SizeBasedTriggeringPolicy
appender.file.policies.size.size = 5MB
appender.file.strategy.type = DefaultRolloverStrategy
appender.file.strategy.max = 2
rootLogger.level = info
rootLogger.appenderRef.file.ref = file
"""

CONFIG_FILES = {"opensearch.yml": json.dumps(SETTINGS, indent=2), "log4j2.properties": LOGGING}

# Java's own heap limit is kept: a quarter of the machine's memory, or of the container's.
MEMORY_OPTIONS = (
    "-Xms256m",
    "-Xss1m",
    "-XX:+UseG1GC",
    # An idle node gives back what a crawl made it take.
    "-XX:G1PeriodicGCInterval=30000",
    "-XX:TrimNativeHeapInterval=30000",
    "-XX:MinHeapFreeRatio=20",
    "-XX:MaxHeapFreeRatio=40",
    "-XX:GCTimeRatio=24",
    "-XX:+UseCompactObjectHeaders",
    "-XX:+ExitOnOutOfMemoryError",
)

# With less inlining a new node spends a quarter less time on its first crawl and queries, and is as fast later.
COMPILER_OPTIONS = ("-XX:MaxInlineLevel=5", "-XX:FreqInlineSize=80", "-XX:InlineSmallCode=800")

FILE_OPTIONS = ("-Djava.io.tmpdir=tmp", "-XX:ErrorFile=logs/crash.log", "-XX:-UsePerfData")

# What OpenSearch's shell launcher passes, after starting three more virtual machines to work it out.
LAUNCHER_OPTIONS = (
    "--add-modules=jdk.incubator.vector",
    "--enable-native-access=ALL-UNNAMED",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
    "-Dopensearch.distribution.type=tar",
    "-Dopensearch.bundled_jdk=false",
)


def java_command(installation: Installation, marker: Marker) -> list[str]:
    return [
        str(installation.java),
        marker.option,
        *MEMORY_OPTIONS,
        *COMPILER_OPTIONS,
        *FILE_OPTIONS,
        *LAUNCHER_OPTIONS,
        f"-javaagent:{installation.opensearch}/agent/opensearch-agent.jar",
        f"-Dopensearch.path.home={installation.opensearch}",
        "-Dopensearch.path.conf=config",
        "-cp",
        f"{installation.opensearch}/lib/*",
        "org.opensearch.bootstrap.OpenSearch",
        f"-Ecluster.name={marker.cluster_name}",
        f"-Ehttp.port={marker.port}",
    ]


def environment() -> dict[str, str]:
    """All that the server gets: the caller's variables may hold secrets or Java options."""
    return {
        # Java decodes file names by the locale.
        "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "MALLOC_ARENA_MAX": "2",
    }
