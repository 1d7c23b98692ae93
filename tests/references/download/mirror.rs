//! A server on this machine with MGnify's layout, which can be told to misbehave.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    process::Command,
    sync::{Arc, Mutex},
    thread,
};

use flate2::{Compression, write::GzEncoder};
use itertools::Itertools;

use crate::{references::invented::Invented, support::Scratch};

/// What the server does to one request.
#[derive(Clone, Copy)]
pub enum Trouble {
    Status(u16),
    /// With status 200.
    ErrorPage,
    Cut,
    /// Cut at the end of a line, in an answer that does not say its length.
    CutUnseen,
    /// Whole, but the answer does not say its length.
    NoLength,
    /// Cut, in an answer that is as long as it says.
    Short,
    /// No answer, and the connection stays open.
    Silence,
}

#[derive(Default)]
pub struct State {
    pub files: BTreeMap<String, Vec<u8>>,
    /// By the end of a path, and used up from the last.
    troubles: Vec<(&'static str, Vec<Trouble>)>,
    /// Each request's path, and the byte that it starts at.
    pub requests: Vec<(String, usize)>,
    pub unanswered: Vec<TcpStream>,
}

pub struct Mirror {
    pub url: String,
    pub state: Arc<Mutex<State>>,
}

impl Mirror {
    /// `gut/v1.9` has plain files, and `gut/v1.10` compressed ones. Of their three species, the last is
    /// the least complete but alone in its phylum.
    pub fn start(troubles: Vec<(&'static str, Vec<Trouble>)>) -> Self {
        let link = |name| format!("<a href=\"{name}/\">{name}</a>\n");
        let mut files = BTreeMap::from([
            ("/".to_owned(), ["/pub", "gut", "soil"].map(link).concat().into()),
            ("/gut/".to_owned(), ["..", "v1.9", "v1.10", "notes"].map(link).concat().into()),
        ]);
        let mut metadata = "Genome\tLength\tCompleteness\tContamination\tSpecies_rep\tLineage\n\
            MGYG000999\t9\t100\t0\tMGYG000101\td__Bacteria\n"
            .to_owned();
        for (number, phylum) in [(1, "A"), (2, "A"), (3, "B")] {
            let (own, id) = (Invented::new(number), format!("MGYG00010{number}"));
            let lineage = format!("d__Bacteria;p__{phylum};c__;o__;f__;g__;s__S{number}");
            let bases: usize = own.fna("c1").lines().skip(1).map(str::len).sum();
            metadata += &format!("{id}\t{bases}\t{}\t0\t{id}\t{lineage}\n", 100 - number);
            let gff = own.gff("c1", |call| format!("ID={id}_{}", call.number));
            let labels = own.lines(|call| format!("{id}_{}\t{}\t-", call.number, call.ko));
            let contents = [
                (".faa", own.faa(&format!("{id}_"))),
                ("_eggNOG.tsv", format!("#query\tKEGG_ko\tPFAMs\n{}", labels.trim_end())),
                (".fna", own.fna("c1")),
                (".gff", gff),
            ];
            for (suffix, content) in contents {
                let path = format!("species_catalogue/MGYG0001/{id}/genome/{id}{suffix}");
                let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
                gzip.write_all(content.as_bytes()).unwrap();
                files.insert(format!("/gut/v1.10/{path}.gz"), gzip.finish().unwrap());
                files.insert(format!("/gut/v1.9/{path}"), content.into());
            }
        }
        for version in ["v1.9", "v1.10"] {
            files.insert(
                format!("/gut/{version}/genomes-all_metadata.tsv"),
                metadata.clone().into(),
            );
        }
        let state = Arc::new(Mutex::new(State { files, troubles, ..State::default() }));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, shared) = (format!("http://{}", listener.local_addr().unwrap()), state.clone());
        thread::spawn(move || listener.incoming().flatten().for_each(|from| answer(from, &shared)));
        Self { url, state }
    }

    /// `download` from this server, past any proxy of this machine.
    pub fn command(&self, dir: &Scratch, line: &str) -> Command {
        let mut command = dir.command(&["download", "--base-url", &self.url]);
        command.args(line.split(' ')).env_clear();
        command
    }

    /// Runs it, and gives all that it printed.
    #[track_caller]
    pub fn download(&self, dir: &Scratch, status: i32, line: &str) -> String {
        let output = self.command(dir, line).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{printed}");
        printed
    }

    /// The requests since the last call that were for a file that is there.
    pub fn take_requests(&self) -> Vec<(String, usize)> {
        let State { requests, files, .. } = &mut *self.state.lock().unwrap();
        requests.drain(..).filter(|(path, _)| files.contains_key(path)).collect()
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let lines = lines.take_while(|line| !line.is_empty()).collect_vec();
    let Some(target) = lines.first().and_then(|line| line.split(' ').nth(1)) else { return };
    // Asked as a proxy, it gives its own files.
    let path = target.strip_prefix("http://").map_or(target, |url| &url[url.find('/').unwrap()..]);
    let range = |line: &String| {
        line.to_lowercase().strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok()
    };
    let start = lines.iter().find_map(range).unwrap_or(0);
    let state = &mut *state.lock().unwrap();
    let own = state.troubles.iter_mut().find(|(end, _)| path.ends_with(end));
    let (trouble, file) = (own.and_then(|(_, all)| all.pop()), state.files.get(path));
    state.requests.push((path.to_owned(), start));
    let (page, rest) = (&b"Too\tbusy\n"[..], file.map_or(&[][..], |file| &file[start..]));
    let (found, third) = (if start > 0 { 206 } else { 200 }, &rest[..rest.len() / 3]);
    let (status, length, body) = match trouble {
        _ if file.is_none() => (404, Some(page.len()), page),
        Some(Trouble::Status(status)) => (status, Some(page.len()), page),
        Some(Trouble::ErrorPage) => (200, Some(page.len()), page),
        Some(Trouble::Cut) => (found, Some(rest.len()), third),
        Some(Trouble::CutUnseen) => {
            (200, None, rest.split_inclusive(|&b| b == b'\n').next().unwrap())
        }
        Some(Trouble::NoLength) => (200, None, rest),
        Some(Trouble::Short) => (found, Some(third.len()), third),
        Some(Trouble::Silence) => return state.unanswered.push(stream),
        None => (found, Some(rest.len()), rest),
    };
    let mut head = format!("HTTP/1.1 {status} X\r\nConnection: close\r\nETag: \"1\"\r\n");
    if let Some(length) = length {
        head += &format!("Content-Length: {length}\r\n");
        if status == 206 {
            let (last, total) = (start + length - 1, start + rest.len());
            head += &format!("Content-Range: bytes {start}-{last}/{total}\r\n");
        }
    }
    _ = stream.write_all(&[head.as_bytes(), b"\r\n", body].concat());
}
