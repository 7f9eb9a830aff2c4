//! General knowledge about files: which extensions belong together, and how tests are named.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// What files of a family are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Code,
    /// Code that draws a user interface.
    View,
    Style,
    Schema,
    Script,
    Config,
    Prose,
    Other,
}

/// Extensions that guidance treats as one kind of file.
pub(super) struct Family {
    pub role: Role,
    /// Written into every pattern for the family, so that it covers files yet to come.
    pub usual: &'static str,
    /// Written only where the project has such files.
    pub rare: &'static str,
    /// Names of the language and its best-known tools, in prose or on a code fence.
    names: &'static str,
}

const fn family(role: Role, usual: &'static str, rare: &'static str, names: &'static str) -> Family {
    Family { role, usual, rare, names }
}

/// The first takes every file that no other does.
#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(Role::Other, "", "", ""),
    family(Role::Code, "ts", "mts cts", "typescript javascript jsdoc tsdoc nodejs nestjs eslint"),
    family(Role::Code, "js", "mjs cjs", "javascript jsdoc nodejs eslint"),
    family(Role::View, "tsx", "", "react nextjs jsx"),
    family(Role::View, "jsx", "", "react nextjs"),
    family(Role::View, "vue", "", "nuxt"),
    family(Role::View, "svelte", "", "sveltekit"),
    family(Role::View, "astro", "", ""),
    family(Role::View, "html", "htm erb haml slim twig jinja j2 hbs ejs njk liquid heex templ", ""),
    family(Role::View, "razor", "cshtml xaml axaml", "blazor"),
    family(Role::Style, "css", "scss sass less styl pcss", "tailwind scss"),
    family(Role::Code, "py", "pyi pyx ipynb", "python pytest django fastapi flask pydantic"),
    family(Role::Code, "go", "", "golang"),
    family(Role::Code, "rs", "", "rust cargo clippy"),
    family(Role::Code, "java", "", "javadoc junit"),
    family(Role::Code, "kt", "", "kotlin"),
    family(Role::Code, "scala", "sbt", ""),
    family(Role::Code, "cs", "csproj fs fsproj", "csharp c# dotnet xunit"),
    family(Role::Code, "rb", "rake", "ruby rails rspec"),
    family(Role::Code, "php", "", "laravel symfony phpunit"),
    family(Role::Code, "swift", "m mm", "swiftui"),
    family(Role::Code, "dart", "", "flutter"),
    family(Role::Code, "", "c h cc cpp cxx hh hpp cu", "c++ cpp"),
    family(Role::Code, "ex", "exs erl", "elixir erlang"),
    family(Role::Code, "lua", "luau", ""),
    family(Role::Code, "zig", "", ""),
    family(Role::Code, "hs", "", "haskell"),
    family(Role::Code, "ml", "mli", "ocaml"),
    family(Role::Code, "clj", "cljs cljc", "clojure"),
    family(Role::Code, "jl", "", "julia"),
    family(Role::Code, "r", "rmd", ""),
    family(Role::Code, "gd", "tscn", "gdscript godot"),
    family(Role::Code, "sol", "", "solidity"),
    family(Role::Code, "nix", "", "nixos"),
    family(Role::Code, "tf", "tfvars hcl", "terraform"),
    family(Role::Schema, "sql", "", "postgres postgresql mysql sqlite"),
    family(Role::Schema, "prisma", "", ""),
    family(Role::Schema, "proto", "", "protobuf grpc"),
    family(Role::Schema, "graphql", "gql", ""),
    family(Role::Script, "sh", "bash zsh fish bats ps1", "shellcheck powershell"),
    family(Role::Config, "yml yaml", "", ""),
    family(Role::Config, "json", "jsonc json5", ""),
    family(Role::Config, "toml", "ini cfg", ""),
    family(Role::Config, "", "gradle kts", "gradle"),
    family(Role::Config, "xml", "properties props plist", "maven"),
    family(Role::Prose, "md", "mdx rst adoc tex", "markdown"),
];

/// A set of families, one bit each.
pub(super) type Families = u64;

pub(super) fn members(families: Families) -> impl Iterator<Item = usize> {
    (0..FAMILIES.len()).filter(move |family| families >> family & 1 == 1)
}

/// The families that share their guidance with this one: TypeScript, JavaScript and their components do.
pub(super) fn kin(family: usize) -> Families {
    static WEB: LazyLock<Families> = LazyLock::new(|| {
        "ts js tsx jsx vue svelte astro".split(' ').filter_map(family_of).fold(0, |set, family| set | 1 << family)
    });
    if *WEB >> family & 1 == 1 { *WEB } else { 1 << family }
}

impl Family {
    pub(super) fn extensions(&self) -> impl Iterator<Item = &'static str> {
        self.usual.split_whitespace().chain(self.rare.split_whitespace())
    }
}

static BY_EXTENSION: LazyLock<FxHashMap<&str, usize>> = LazyLock::new(|| {
    let families = FAMILIES.iter().enumerate();
    families.flat_map(|(index, family)| family.extensions().map(move |ext| (ext, index))).collect()
});

static BY_NAME: LazyLock<FxHashMap<&str, Families>> = LazyLock::new(|| {
    let mut names = FxHashMap::default();
    for (index, family) in FAMILIES.iter().enumerate() {
        // One letter in prose is rarely a language.
        for name in family.names.split_whitespace().chain(family.usual.split_whitespace()).filter(|name| name.len() > 1)
        {
            *names.entry(name).or_default() |= 1 << index;
        }
    }
    names
});

/// The family of an extension in lower case.
pub(super) fn family_of(extension: &str) -> Option<usize> {
    BY_EXTENSION.get(extension).copied()
}

/// The families that a word in lower case stands for.
pub(super) fn families_named(word: &str) -> Families {
    BY_NAME.get(word).copied().unwrap_or(0)
}

/// Whether a file name in lower case makes its folder a package.
pub(super) fn is_manifest(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "package.json", "project.json", "cargo.toml", "go.mod", "pyproject.toml", "setup.py", "requirements.txt",
        "pom.xml", "build.gradle", "build.gradle.kts", "composer.json", "gemfile", "pubspec.yaml", "mix.exs",
        "package.swift",
    ];
    NAMES.contains(&name) || name.ends_with(".csproj")
}

/// Folders that hold tests, as patterns. A leading `*` stands for any prefix.
pub(super) const TEST_FOLDERS: &[&str] = &[
    "test", "tests", "__tests__", "spec", "e2e", "cypress", "__mocks__", "testdata", "*.tests", "*_tests", "*-tests",
    "*-e2e",
];

/// Names of test files, as patterns.
pub(super) const TEST_FILES: &[&str] =
    &["*.test.*", "*.spec.*", "*_test.*", "*_spec.*", "*.cy.*", "*-spec.*", "test_*", "conftest.*"];

/// Which of `patterns` a name in lower case matches.
pub(super) fn convention(patterns: &[&str], name: &str) -> Option<usize> {
    let name = name.as_bytes();
    patterns.iter().position(|pattern| match pattern.as_bytes() {
        [b'*', core @ .., b'*'] => memchr::memchr_iter(core[0], name).any(|at| name[at..].starts_with(core)),
        [b'*', end @ ..] => name.ends_with(end),
        [start @ .., b'*'] => name.starts_with(start),
        whole => name == whole,
    })
}

/// A file's family, and whether it is a test.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Kind(u8);

impl Kind {
    pub(super) const COUNT: usize = FAMILIES.len() * 2;

    pub(super) fn new(family: usize, is_test: bool) -> Self {
        Self((family * 2) as u8 + u8::from(is_test))
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    pub(super) fn family(self) -> usize {
        self.index() / 2
    }

    pub(super) fn role(self) -> Role {
        FAMILIES[self.family()].role
    }

    pub(super) fn is_test(self) -> bool {
        self.0 % 2 == 1
    }

    pub(super) fn is_source(self) -> bool {
        matches!(self.role(), Role::Code | Role::View)
    }
}
