//! `download`, against a server that each test starts on this machine.

mod mirror;

use std::{fs, process::Stdio, thread, time::Duration};

use itertools::Itertools;

use self::mirror::{Mirror, Trouble::*};
use super::invented::{Invented, assert_reads};
use crate::support::Scratch;

/// Checks that `out` holds just these genomes, and each file as the server has it.
#[track_caller]
fn assert_holds(mirror: &Mirror, dir: &Scratch, numbers: &[usize]) {
    let genomes = numbers.iter().map(|&number| Invented::new(number)).collect_vec();
    assert_eq!(assert_reads(&dir.path("out"), &genomes.iter().collect_vec()).notes, []);
    let served = &mirror.state.lock().unwrap().files;
    for file in fs::read_dir(dir.path("out/genomes")).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        let (_, content) = served.iter().find(|(path, _)| path.ends_with(&name)).unwrap();
        assert_eq!(&fs::read(file.path()).unwrap(), content, "{name}");
    }
}

#[test]
fn the_catalogues_and_a_size_are_told_without_fetching_genomes() {
    let (mirror, dir) = (Mirror::start(Vec::new()), Scratch::new());
    assert_eq!(mirror.download(&dir, 0, "--list"), "gut\nsoil\n");
    assert!(mirror.download(&dir, 1, "skin -o out").contains("choose from gut, soil"));
    assert!(mirror.download(&dir, 1, "gut/v2 -o out").contains("from gut/v1.10, gut/v1.9"));
    let mut state = mirror.state.lock().unwrap();
    let table = state.files.get_mut("/gut/v1.10/genomes-all_metadata.tsv").unwrap();
    let larger = |row: &str| match row.splitn(3, '\t').collect_tuple() {
        Some((id, _, rest)) if id != "Genome" => format!("{id}\t3000000\t{rest}\n"),
        _ => format!("{row}\n"),
    };
    *table = String::from_utf8_lossy(table).lines().map(larger).join("").into();
    drop(state);
    let said = mirror.download(&dir, 0, "gut --best 2 --dry-run -o out");
    assert!(said.contains("gut/v1.10: 2 of its 3 species; about 4 MB to fetch, or 2 MB"), "{said}");
    assert!(said.contains("terms-of-use") && said.contains("Gurbich"));
    assert!(!dir.path("out").exists());
    assert!(mirror.take_requests().iter().all(|(path, _)| !path.contains("MGYG")));
}

#[test]
fn the_best_genomes_can_be_indexed_and_extended() {
    for (release, other) in [("gut", "gut/v1.9"), ("gut/v1.9", "gut/v1.10")] {
        let (mirror, dir) = (Mirror::start(Vec::new()), Scratch::new());
        mirror.download(&dir, 0, &format!("{release} --best 2 -o out"));
        assert_holds(&mirror, &dir, &[1, 3]);
        dir.ok(&["index", "out", "-o", "own"]);
        dir.ok(&["index", "out", "--taxonomy", "out/genomes-all_metadata.tsv", "-o", "told"]);
        dir.ok(&["index", "out/genomes", "-o", "bare"]);
        let [own, told, bare] = ["own", "told", "bare"].map(|at| fs::read(dir.path(at)).unwrap());
        assert!(own == told && own != bare);

        mirror.take_requests();
        mirror.download(&dir, 0, "gut --dna -o out");
        assert_eq!(mirror.take_requests().len(), 2 + 4 + 2);
        mirror.download(&dir, 0, "gut --best 1 -o out");
        assert!(mirror.download(&dir, 1, &format!("{other} -o out")).contains("another folder"));
        assert_eq!(mirror.take_requests(), []);
        assert_holds(&mirror, &dir, &[1, 2, 3]);
        dir.ok(&["simulate", "--genomes", "out", "--samples", "1", "--reads", "10", "-o", "reads"]);
        assert_eq!(dir.tsv("reads/genome_kos.tsv").number("K00021", "MGYG000102"), 1.0);
    }
}

#[test]
fn cut_transfers_and_error_pages_never_pass_for_files() {
    let mirror = Mirror::start(vec![
        ("metadata.tsv", vec![CutUnseen]),
        ("101.faa", vec![Cut, Cut, Short, Cut, Cut, Cut, Cut]),
        ("101_eggNOG.tsv", vec![ErrorPage, Status(503)]),
        ("102_eggNOG.tsv", vec![NoLength, NoLength, NoLength, CutUnseen]),
        ("103.faa", vec![Status(404)]),
        ("102.faa.gz", vec![Short]),
    ]);
    let dir = Scratch::new();
    let said = mirror.download(&dir, 1, "gut/v1.9 -o out");
    assert!(
        said.contains("1 of the 3 genomes") && said.contains("103.faa: the server answers 404")
    );
    let requests = mirror.take_requests();
    let starts =
        |end| requests.iter().filter(move |(path, _)| path.ends_with(end)).map(|own| own.1);
    assert!(starts("101.faa").tuple_windows().all(|(earlier, later)| earlier < later));
    assert_eq!(starts("102_eggNOG.tsv").count(), 3);
    assert_holds(&mirror, &dir, &[1, 2]);
    assert!(!dir.path("out/genomes/MGYG000103_eggNOG.tsv").exists());

    mirror.download(&dir, 0, "gut -o out");
    assert_eq!(mirror.take_requests().len(), 2);
    assert_holds(&mirror, &dir, &[1, 2, 3]);

    let dir = Scratch::new();
    mirror.download(&dir, 0, "gut/v1.10 -o out");
    assert_holds(&mirror, &dir, &[1, 2, 3]);
}

#[test]
fn a_part_of_a_file_is_noticed_even_if_the_server_gives_it_as_the_whole() {
    let troubles = ["101.faa", "102_eggNOG.tsv", "103.fna"].map(|file| (file, vec![Short]));
    let (mirror, dir) = (Mirror::start(troubles.into()), Scratch::new());
    mirror.download(&dir, 0, "gut/v1.9 --dna -o out");
    assert_holds(&mirror, &dir, &[1, 2, 3]);
}

#[test]
fn a_killed_download_is_carried_on_by_any_release_of_musicc() {
    let (mirror, dir) = (Mirror::start(vec![("102.faa", vec![Silence])]), Scratch::new());
    let mut child = mirror.command(&dir, "gut/v1.9 -o out").stderr(Stdio::null()).spawn().unwrap();
    let is_stuck = || {
        ["101", "103"].iter().all(|id| dir.path(&format!("out/genomes/MGYG000{id}.faa")).exists())
            && !mirror.state.lock().unwrap().unanswered.is_empty()
    };
    while !is_stuck() && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(10));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_holds(&mirror, &dir, &[1, 3]);
    for requests in [2, 0] {
        let manifest = dir.read("out/manifest.json").replace(env!("CARGO_PKG_VERSION"), "0.0.1");
        dir.write("out/manifest.json", manifest);
        mirror.take_requests();
        mirror.download(&dir, 0, "gut -o out");
        assert_eq!(mirror.take_requests().len(), requests);
        assert_holds(&mirror, &dir, &[1, 2, 3]);
    }
}

#[test]
fn changed_and_foreign_files_are_not_taken_for_downloaded_ones() {
    let (mirror, dir) = (Mirror::start(Vec::new()), Scratch::new());
    mirror.download(&dir, 0, "gut/v1.9 -o out");
    for folder in ["out", "mine"] {
        dir.write(&format!("{folder}/genomes/MGYG000102.faa"), ">cut\nMK");
    }
    assert!(mirror.download(&dir, 1, "gut -o out").contains("MGYG000102.faa was changed"));
    assert!(mirror.download(&dir, 1, "gut --force -o mine").contains("not from this run"));
    assert_eq!(dir.read("mine/genomes/MGYG000102.faa"), dir.read("out/genomes/MGYG000102.faa"));
    mirror.download(&dir, 0, "gut --best 1 --force -o out");
    assert_holds(&mirror, &dir, &[1, 2, 3]);
}

#[test]
fn genomes_that_keep_failing_stop_a_download_but_not_the_next() {
    let lacking = |count: usize| {
        let mirror = Mirror::start(Vec::new());
        let mut absent =
            (100..100 + count).map(|n| format!("G{n}\t9\t100\t0\tG{n}\td__B;p__{n};s__\n"));
        let table = "/gut/v1.9/genomes-all_metadata.tsv";
        mirror.state.lock().unwrap().files.get_mut(table).unwrap().extend(absent.join("").bytes());
        (mirror, Scratch::new())
    };
    let (mirror, dir) = lacking(40);
    assert!(mirror.download(&dir, 1, "gut/v1.9 -o out").contains("40 of the 43 genomes"));
    assert_holds(&mirror, &dir, &[1, 2, 3]);
    let (mirror, dir) = lacking(250);
    assert!(mirror.download(&dir, 1, "gut/v1.9 -o out").contains("genomes failed in a row"));
    assert_holds(&mirror, &dir, &[1]);
    // As if a download had got past them, to the second species.
    for (path, content) in &mirror.state.lock().unwrap().files {
        if path.ends_with("103.faa") || path.ends_with("103_eggNOG.tsv") {
            dir.write(&format!("out/genomes/{}", path.rsplit('/').next().unwrap()), content);
        }
    }
    mirror.download(&dir, 1, "gut -o out");
    assert_holds(&mirror, &dir, &[1, 2, 3]);
}

#[test]
fn the_proxy_of_the_scheme_is_asked_in_place_of_the_server() {
    let ([server, proxy, other], dir) = ([(); 3].map(|()| Mirror::start(vec![])), Scratch::new());
    let asked = |variables: &[(&str, &str)]| {
        let output = server.command(&dir, "--list").envs(variables.to_vec()).output().unwrap();
        (output.status.success(), [&server, &proxy, &other].map(|own| own.take_requests().len()))
    };
    let (own, any) = (("http_proxy", &*proxy.url), ("ALL_PROXY", &*other.url));
    assert_eq!(asked(&[own, any, ("HTTPS_PROXY", &other.url)]), (true, [0, 1, 0]));
    assert_eq!(asked(&[any]), (true, [0, 0, 1]));
    assert_eq!(asked(&[own, ("no_proxy", "127.0.0.1")]), (true, [1, 0, 0]));
    assert_eq!(asked(&[("HTTP_PROXY", "a proxy")]), (false, [0, 0, 0]));
}
