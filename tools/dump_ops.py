#!/usr/bin/env python3
"""Write the ops and kernels of the TensorFlow that runs this script into a folder, for update_ops.py.

    dump_ops.py FOLDER

It must run in the Python 3.6 of the oldest releases.
"""

import json
import sys
from pathlib import Path

import tensorflow as tf
from tensorflow.python.framework import kernels

try:
    from tensorflow.python.client import pywrap_tf_session as api
except ImportError:  # TensorFlow 1
    from tensorflow.python import pywrap_tensorflow as api


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ops.pb").write_bytes(api.TF_GetBuffer(api.TF_GetAllOpList()))
    (folder / "kernels.pb").write_bytes(kernels.get_all_registered_kernels().SerializeToString())
    version = {"version": tf.version.VERSION, "graph_version": tf.version.GRAPH_DEF_VERSION}
    (folder / "version.json").write_text(json.dumps(version))


if __name__ == "__main__":
    main()
