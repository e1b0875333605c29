// node pyodide.mjs -m MODULE ARGUMENTS: as `python -m MODULE ARGUMENTS`, but in Pyodide.
const { PYODIDE, MOUNTS, PYTHONPATH } = process.env;
const { loadPyodide } = await import(PYODIDE);
const pyodide = await loadPyodide();
for (const root of MOUNTS.split(":")) {
  pyodide.FS.mkdirTree(root);
  pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root }, root);
}
pyodide.FS.chdir(process.cwd());
process.exitCode = pyodide.runPython(`
import runpy, sys

sys.path[:0] = ${JSON.stringify(PYTHONPATH.split(":"))}
sys.argv = ${JSON.stringify(process.argv.slice(3))}
status = 0
try:
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
except SystemExit as error:
    status = int(bool(error.code))
status
`);
