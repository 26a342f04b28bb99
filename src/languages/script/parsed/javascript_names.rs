//! The names that JavaScript may use, and those that the guards know.

use std::sync::OnceLock;

use super::Use;
use super::vocabulary::Role::*;
use super::vocabulary::Vocabulary;
use crate::languages::words::Words;

pub static JAVASCRIPT: Vocabulary = Vocabulary {
    is_python: false,
    modules: Words::new("assert fs os path process util"),
    allowed: &[
        (
            Plain,
            "",
            "Boolean Infinity NaN Number decodeURIComponent encodeURIComponent isFinite \
            isNaN parseFloat parseInt undefined",
        ),
        (Spells, "", "String"),
        (
            Computes,
            "",
            "Array BigInt Date Error Map RangeError RegExp Set SyntaxError TypeError URL \
            assert atob btoa structuredClone",
        ),
        (Imports, "", "require"),
        (Computes, "Array", "from"),
        (Counts, "Array", "isArray"),
        (Computes, "Buffer", "alloc byteLength concat from"),
        (Computes, "Date", "UTC now parse"),
        (Revives, "JSON", "parse"),
        (Computes, "JSON", "stringify"),
        (
            Plain,
            "Math",
            "E PI abs ceil cos exp floor hypot log log10 log2 max min pow random round \
            sign sin sqrt trunc",
        ),
        (Plain, "Number", "EPSILON MAX_SAFE_INTEGER isFinite isInteger isNaN"),
        (Counts, "Object", "hasOwn keys"),
        (Entries, "Object", "entries"),
        (Computes, "Object", "values"),
        (Assigns, "Object", "assign fromEntries"),
        (Plain, "String", "fromCharCode fromCodePoint"),
        (Computes, "assert", "deepEqual deepStrictEqual equal match notEqual strictEqual"),
        (Shows, "console", "debug dir error info log table warn"),
        (Touches(Use::Read), "fs", "readFileSync"),
        (Touches(Use::Write), "fs", "writeFileSync"),
        (Touches(Use::Append), "fs", "appendFileSync"),
        (Touches(Use::Create), "fs", "mkdirSync"),
        (Touches(Use::List), "fs", "existsSync lstatSync readdirSync statSync"),
        (Plain, "os", "EOL"),
        (Computes, "os", "arch platform"),
        (Home, "os", "homedir"),
        (Plain, "path", "sep"),
        (Computes, "path", "basename extname relative"),
        (Joins(false), "path", "join"),
        (Joins(true), "path", "resolve"),
        (Parent, "path", "dirname"),
        (Plain, "process", "arch execPath platform version versions"),
        (Computes, "process", "exit"),
        (Arguments, "process", "argv"),
        (Environment, "process", "env"),
        (Directory, "process", "cwd"),
        (Handle, "process", "stdin"),
        (Gives("process.stdin"), "process.stdin", "on once resume setEncoding"),
        (Shows, "process.stdout", "write"),
        (Shows, "process.stderr", "write"),
        (Computes, "util", "format isDeepStrictEqual"),
    ],
    guarded: &[
        (Runs, "child_process", "exec execSync"),
        (Spawns, "child_process", "execFile execFileSync spawn spawnSync"),
        (Removes, "fs", "rm rmSync rmdir rmdirSync"),
        (Removes, "fs.promises", "rm rmdir"),
        (Touches(Use::Delete), "fs", "unlink unlinkSync"),
        (Touches(Use::Delete), "fs.promises", "unlink"),
        (Touches(Use::Read), "fs", "createReadStream readFile"),
        (Touches(Use::Read), "fs.promises", "readFile"),
        (Touches(Use::Write), "fs", "writeFile"),
        (Touches(Use::Write), "fs.promises", "writeFile"),
        (Temporary, "fs", "mkdtemp mkdtempSync"),
        (Temporary, "fs.promises", "mkdtemp"),
        (Touches(Use::DeleteTree), "fs-extra", "emptyDir emptyDirSync remove removeSync"),
        (Touches(Use::DeleteTree), "", "rimraf"),
        (Touches(Use::DeleteTree), "rimraf", "rimraf rimrafSync sync"),
    ],
    methods: &[],
    members: Words::new(
        "add at charAt charCodeAt clear codePointAt concat delete endsWith entries equals every \
        exec fill filter find findIndex findLast findLastIndex flat flatMap forEach get getDate \
        getFullYear getMonth getTime has hasOwnProperty includes indexOf isDirectory isFile \
        isSymbolicLink join keys lastIndexOf localeCompare map match matchAll normalize padEnd \
        padStart pop push readUInt16BE readUInt16LE readUInt32BE readUInt32LE readUInt8 reduce \
        repeat replace replaceAll reverse search set shift slice some sort splice split startsWith \
        subarray substr substring test toFixed toISOString toLocaleString toLowerCase toSorted \
        toString toUpperCase trim trimEnd trimStart unshift values",
    ),
    options: Words::new("encoding recursive throwIfNoEntry withFileTypes"),
    index: OnceLock::new(),
};

/// Any property may be read, but for these, which lead to `Function` or to the calls under way.
pub static REFLECTIVE: Words = Words::new(
    "__defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ \
    __proto__ arguments callee caller constructor getFunction getThis prepareStackTrace prototype",
);

/// Properties that the language or Node calls by itself.
pub static HOOKS: Words = Words::new("href inspect sorted stylize then toJSON valueOf");

/// Functions that call an argument, by its position.
pub static CALLBACKS: [Words; 2] = [
    Words::new(
        "every filter find findIndex findLast findLastIndex flatMap forEach map reduce some sort \
        toSorted",
    ),
    Words::new(
        "Array.from JSON.stringify process.stdin.on process.stdin.once process.stderr.write \
        process.stdout.write replace replaceAll",
    ),
];

/// Methods of an array that hand each item to a function, and keep none.
pub static ITERATORS: Words = Words::new("every flatMap forEach map some");
