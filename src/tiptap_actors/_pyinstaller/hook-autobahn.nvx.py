"""This hook adds what `InternetLink` needs of autobahn, which magic-wormhole uses.

autobahn reads its own C source when it is imported, and PyInstaller does not collect such files.
"""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("autobahn.nvx", includes=["*.c"])
