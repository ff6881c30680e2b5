#!/usr/bin/env python3
"""Compare proto/ with the descriptors of the TensorFlow that runs this script. Needs protoc and Python 3.9.

Prints each field or enum value that TensorFlow has and we lack or declare differently, and exits 1 if there is one.
What only we have is fine: it comes from another release.
"""

import importlib
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import tensorflow as tf
from google.protobuf import descriptor_pb2 as pb
from google.protobuf.descriptor import FileDescriptor

ROOT = Path(__file__).resolve().parent.parent
# For each message or enum, by full name: the declaration of each of its members.
Schema = dict[str, dict[str, str]]
# Earlier names of saved_model_checksum, in a file that is never text.
RENAMED = {"graph_def_hash", "graph_def_checksum"}


def our_name(name: str) -> str:
    """Older releases keep the converter's messages in the package toco."""
    return name.replace(".toco.", ".tflite.")


def declaration(field: pb.FieldDescriptorProto, message: pb.DescriptorProto) -> str:
    words = ["repeated"] if field.label == field.LABEL_REPEATED else []
    words += [our_name(field.type_name) or field.Type.Name(field.type), f"= {field.number}"]
    if field.HasField("oneof_index") and not field.proto3_optional:
        words.append(f"in oneof {message.oneof_decl[field.oneof_index].name}")
    if field.HasField("default_value"):
        words.append(f"default {field.default_value}")
    return " ".join(words)


def add_types(
    schema: Schema, scope: str, messages: Iterable[pb.DescriptorProto], enums: Iterable[pb.EnumDescriptorProto]
) -> None:
    for enum in enums:
        schema[our_name(f"{scope}.{enum.name}")] = {value.name: f"= {value.number}" for value in enum.value}
    for message in messages:
        name = our_name(f"{scope}.{message.name}")
        schema[name] = {field.name: declaration(field, message) for field in message.field}
        add_types(schema, name, message.nested_type, message.enum_type)


def schema_of(files: Iterable[pb.FileDescriptorProto]) -> Schema:
    schema: Schema = {}
    for file in files:
        add_types(schema, f".{file.package}", file.message_type, file.enum_type)
    return schema


def our_files() -> list[pb.FileDescriptorProto]:
    sources = [str(path.relative_to(ROOT)) for path in ROOT.glob("proto/*.proto") if path.stem != "view"]
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "schemas")
        subprocess.run(["protoc", f"--descriptor_set_out={out}", *sources], cwd=ROOT, check=True)
        return list(pb.FileDescriptorSet.FromString(out.read_bytes()).file)


def installed_files() -> list[pb.FileDescriptorProto]:
    # Importing TensorFlow loads most of its schemas; these it may leave out.
    package = Path(tf.__file__).parent
    for stem in ("model_flags", "tensor_bundle", "saved_tensor_slice", "composite_tensor_variant", "fingerprint"):
        for path in package.rglob(f"{stem}_pb2.py"):
            importlib.import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
    found = [vars(module).get("DESCRIPTOR") for name, module in list(sys.modules.items()) if name.endswith("_pb2")]
    return [pb.FileDescriptorProto.FromString(file.serialized_pb) for file in found if isinstance(file, FileDescriptor)]


def main() -> int:
    ours, theirs = schema_of(our_files()), schema_of(installed_files())
    # A type that we lack shows up as a missing or different field of a type that we have.
    shared = sorted(ours.keys() & theirs.keys())
    differences = [
        f"{name[1:]}.{member}: TensorFlow has '{declared}', we have '{ours[name].get(member, 'nothing')}'"
        for name in shared
        for member, declared in theirs[name].items()
        if ours[name].get(member) != declared and member not in RENAMED
    ]
    summary = f"{len(shared)} of our {len(ours)} types are in {tf.version.VERSION}; {len(differences)} differences"
    print(*differences, summary, sep="\n")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
