"""This hook adds the example rule files, to a program that imports the examples."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("tiptap_actors.examples", includes=["**/*.toml"])
