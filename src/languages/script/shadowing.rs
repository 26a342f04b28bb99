//! The names that Python would import from its working directory in place of its own modules.

use crate::languages::words::Words;

/// The standard library. Its modules import each other, differently in each version.
static STANDARD: Words = Words::new(
    "abc annotationlib argparse array ast asyncio atexit base64 bdb \
    binascii bisect builtins bz2 cProfile calendar cmath cmd code codecs codeop collections \
    colorsys compileall compression concurrent configparser contextlib contextvars copy \
    copyreg csv ctypes curses dataclasses datetime dbm decimal difflib dis doctest email \
    encodings enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib \
    functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq \
    hmac html http imaplib importlib inspect io ipaddress itertools json keyword linecache \
    locale logging lzma mailbox marshal math mimetypes mmap modulefinder msvcrt \
    multiprocessing netrc nt ntpath nturl2path numbers opcode operator optparse os pathlib \
    pdb pickle pickletools pkgutil platform plistlib poplib posix posixpath pprint profile \
    pstats pty pwd py_compile pyclbr pydoc pyexpat queue quopri random re readline reprlib \
    resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal \
    site smtplib socket socketserver sqlite3 sre_compile sre_constants sre_parse ssl stat \
    statistics string stringprep struct subprocess symtable sys sysconfig syslog tabnanny \
    tarfile tempfile termios textwrap threading time timeit token tokenize trace traceback \
    tracemalloc tty types typing unicodedata unittest urllib uuid warnings wave weakref \
    webbrowser winreg winsound wsgiref xml xmlrpc zipapp zipfile zipimport zlib zoneinfo",
);

/// What is imported but may not be installed, so that any directory takes its place.
static OPTIONAL: Words = Words::new("org tomllib yaml");

/// Whether something in a directory takes the place of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    Never,
    Always,
    /// If it is a directory with an `__init__` module.
    AsPackage,
    /// If it is a directory with any module.
    AsDirectory,
}

pub fn shadows(name: &str) -> Shadow {
    let stem = name.split('.').next().unwrap_or_default();
    // The standard library's own extensions, such as `_json`.
    let is_private = stem.starts_with('_') && !stem.starts_with("__") || stem == "__future__";
    let is_module = [".py", ".pyc", ".pyd", ".so"].iter().any(|end| name.ends_with(end));
    match () {
        _ if !is_module && stem != name => Shadow::Never,
        _ if !(is_private || OPTIONAL.has(stem) || STANDARD.has(stem)) => Shadow::Never,
        _ if is_module => Shadow::Always,
        _ if OPTIONAL.has(stem) => Shadow::AsDirectory,
        _ => Shadow::AsPackage,
    }
}
