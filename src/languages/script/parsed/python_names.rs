//! The names that Python code may use, and those that the guards know.

use std::sync::OnceLock;

use super::Use;
use super::vocabulary::Role::*;
use super::vocabulary::Vocabulary;
use crate::languages::words::Words;

pub static PYTHON: Vocabulary = Vocabulary {
    is_python: true,
    modules: Words::new(
        "ast base64 collections csv datetime difflib fnmatch functools glob hashlib html io \
        itertools json math os os.path pathlib platform pprint random re statistics string struct \
        sys textwrap time tomllib unicodedata urllib urllib.parse yaml",
    ),
    allowed: &[
        (
            Plain,
            "",
            "__name__ abs all any ascii bin bytearray bytes chr dict divmod exit filter \
            float format frozenset hash hex id int iter map max min next oct ord pow quit range \
            repr round sum zip",
        ),
        (
            Plain,
            "",
            "ArithmeticError AssertionError AttributeError BaseException BrokenPipeError \
            EOFError Exception FileExistsError FileNotFoundError IOError ImportError IndexError \
            IsADirectoryError KeyError KeyboardInterrupt LookupError ModuleNotFoundError \
            NotImplementedError OSError OverflowError PermissionError RuntimeError StopIteration \
            SystemExit TypeError UnicodeDecodeError UnicodeError ValueError ZeroDivisionError",
        ),
        // Given a file's name, these two quote a line of that file.
        (Handle, "", "SyntaxError"),
        (Unary, "ast", "parse"),
        (Counts, "", "bool callable dir hasattr isinstance len"),
        (Shows, "", "print"),
        (Spells, "", "str"),
        (Copies, "", "list reversed set sorted tuple"),
        (Enumerates, "", "enumerate"),
        (Opens, "", "open"),
        // The class of an open file opens files.
        (Gives("type()"), "", "type"),
        (Handle, "", "type()"),
        (Plain, "type()", "__name__"),
        (Plain, "ast", "dump literal_eval"),
        (Plain, "base64", "b64decode b64encode urlsafe_b64decode urlsafe_b64encode"),
        (Plain, "collections", "Counter OrderedDict defaultdict deque"),
        (Plain, "csv", "DictReader DictWriter reader writer"),
        (Plain, "datetime", "UTC date datetime timedelta timezone"),
        (Plain, "difflib", "get_close_matches ndiff unified_diff"),
        (Plain, "fnmatch", "fnmatch"),
        (Plain, "functools", "reduce"),
        (Globs, "glob", "glob iglob"),
        (Plain, "hashlib", "md5 sha1 sha256 sha512"),
        (Plain, "html", "escape unescape"),
        (Plain, "io", "BytesIO StringIO"),
        (Opens, "io", "open"),
        (
            Plain,
            "itertools",
            "accumulate chain combinations groupby islice permutations product \
            zip_longest",
        ),
        (Plain, "json", "JSONDecodeError JSONDecoder dumps load loads"),
        (Writes, "json", "dump"),
        (
            Plain,
            "math",
            "atan2 ceil comb cos degrees e exp factorial floor gcd hypot inf isclose \
            isnan log log10 log2 pi pow prod radians sin sqrt tan",
        ),
        (Plain, "os", "cpu_count linesep name sep"),
        (Environment, "os", "environ"),
        (Variable, "os", "getenv"),
        (Variable, "os.environ", "get"),
        (Directory, "os", "getcwd"),
        (Touches(Use::List), "os", "listdir stat"),
        (Touches(Use::ListTree), "os", "walk"),
        (Touches(Use::Create), "os", "makedirs mkdir"),
        (Plain, "os.path", "basename isabs normpath relpath split splitext"),
        (Touches(Use::List), "os.path", "exists getmtime getsize isdir isfile islink"),
        (Joins(true), "os.path", "join"),
        (Respells, "os.path", "abspath"),
        (Resolves, "os.path", "realpath"),
        (Parent, "os.path", "dirname"),
        (ExpandsHome, "os.path", "expanduser"),
        (Joins(true), "pathlib", "Path"),
        (Home, "pathlib.Path", "home"),
        (Directory, "pathlib.Path", "cwd"),
        (Plain, "platform", "machine python_version system"),
        (Plain, "pprint", "pformat"),
        (Shows, "pprint", "pp pprint"),
        (Plain, "random", "choice randint random sample seed shuffle uniform"),
        (
            Plain,
            "re",
            "A ASCII DOTALL I IGNORECASE M MULTILINE S VERBOSE X compile error escape \
            findall finditer fullmatch match search split sub subn",
        ),
        (Plain, "statistics", "mean median pstdev quantiles stdev variance"),
        (Plain, "string", "ascii_letters ascii_lowercase ascii_uppercase digits punctuation"),
        (Plain, "struct", "calcsize pack unpack unpack_from"),
        (
            Plain,
            "sys",
            "executable exit maxsize platform prefix stderr stdin stdout version \
            version_info",
        ),
        (Arguments, "sys", "argv"),
        (Plain, "textwrap", "dedent fill indent shorten wrap"),
        (Plain, "time", "gmtime localtime monotonic perf_counter sleep strftime time"),
        (Plain, "tomllib", "TOMLDecodeError load loads"),
        (Plain, "unicodedata", "category east_asian_width name normalize"),
        (Plain, "urllib.parse", "parse_qs quote quote_plus unquote urlencode urlparse"),
        (Plain, "yaml", "YAMLError safe_load safe_load_all"),
        (Writes, "yaml", "dump safe_dump"),
    ],
    guarded: &[
        (Imports, "", "__import__"),
        (Imports, "importlib", "import_module"),
        (Runs, "os", "popen system"),
        (Runs, "subprocess", "Popen call check_call check_output getoutput getstatusoutput run"),
        (Runs, "asyncio", "create_subprocess_shell"),
        (Runs, "pty", "spawn"),
        (Splits, "shlex", "split"),
        (Touches(Use::Delete), "os", "remove rmdir unlink"),
        (Touches(Use::DeleteTree), "shutil", "rmtree"),
        (Counts, "os.environ", "keys"),
        (Temporary, "tempfile", "TemporaryDirectory mkdtemp"),
        (Shows, "logging", "debug error info warning"),
    ],
    methods: &[
        (Opens, "", "open"),
        (Touches(Use::Read), "", "read_bytes read_text"),
        (Touches(Use::Write), "", "write_bytes write_text"),
        (Touches(Use::Create), "", "mkdir touch"),
        (Touches(Use::List), "", "exists is_dir is_file is_symlink iterdir stat"),
        (Touches(Use::ListTree), "", "glob rglob"),
        (Touches(Use::Delete), "", "rmdir unlink"),
        (Joins(true), "", "joinpath"),
        (Respells, "", "absolute as_posix"),
        (Resolves, "", "resolve"),
        (ExpandsHome, "", "expanduser"),
        (Entries, "", "items"),
        (Writes, "", "write writelines writerow writerows"),
    ],
    members: Words::new(
        "__name__ add append appendleft args astimezone bit_length buffer capitalize casefold \
        center clear close colno count date day days decode difference digest discard elements \
        encode end endswith expandtabs extend fieldnames find findall finditer flush from_bytes \
        from_iterable fromhex fromisoformat fromkeys fromtimestamp fullmatch get getvalue group \
        groupdict groups hex hexdigest hostname hour index insert intersection isalnum isalpha \
        isascii isatty isdigit islower isnumeric isoformat isspace issubset issuperset isupper join \
        keys lineno ljust lower lstrip major maketrans match micro minor minute month most_common \
        msg name netloc now parent partition parts path pattern pop popitem popleft pos query \
        raw_decode read readline readlines relative_to remove removeprefix removesuffix reverse \
        rfind rindex rjust rpartition rsplit rstrip scheme search second seconds seek setdefault \
        sort span split splitlines st_mode st_mtime st_size start startswith stem strftime string \
        strip strptime sub subn suffix tell timestamp title to_bytes today total total_seconds \
        translate union update upper utc utcnow values weekday with_name with_suffix writeheader \
        year zfill",
    ),
    options: Words::new("encoding errors exist_ok mode newline parents recursive"),
    index: OnceLock::new(),
};

/// The other builtins. A program may assign to such a name and
/// still reach the builtin, where the assignment has not run.
pub static OTHER_BUILTINS: Words = Words::new(
    "Ellipsis NotImplemented aiter anext breakpoint classmethod \
    compile complex copyright credits delattr eval exec execfile getattr globals help input \
    issubclass license locals memoryview object property reload setattr slice staticmethod super \
    vars",
);

/// How the names of the builtin exceptions end.
pub const EXCEPTIONS: [&str; 5] = ["Error", "ExceptionGroup", "Exit", "Iteration", "Warning"];
