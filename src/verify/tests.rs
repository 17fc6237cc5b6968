//! Forges tables whose files are sound, to show that each check can fail.

use super::again;
use super::steps::{Planned, Step, Verifier, audit};
use crate::game::Detail;
use crate::game::LossSummary;
use crate::method::chunk::encode_block;
use crate::method::{Content, Pairs, Purpose, chunks_of};
use crate::table::directory::Lock;
use crate::table::writer::Writer;
use crate::table::{LayerRecord, View, check_records};
use crate::{Bound, ErrorKind, Options, coding, generate};

#[derive(Clone, Copy, PartialEq)]
enum Forgery {
    LostChunk,
    FlippedBit,
    FlippedBitAndDigest,
}

/// An 8x8 table with one fault, at `rows`.
fn forge(rows: &[u32], forgery: Forgery) -> (tempfile::TempDir, View) {
    let directory = tempfile::tempdir().unwrap();
    let [sound, forged] = ["sound", "forged"].map(|name| directory.path().join(name));
    generate(&sound, &Bound::in_box(8, 8), &Options { method: crate::MethodChoice::Blocks, ..Options::default() }, &())
        .unwrap();
    let view = View::open(&sound, &sound, 0).unwrap();
    let location = view.method.locate(rows).unwrap();
    let lock = Lock::take(&forged).unwrap();
    let writer = Writer::open(&lock).unwrap();
    writer.set_header(&view.header().unwrap(), None).unwrap();
    for layer in view.stored_layers() {
        let commit = writer.store.commit(4096, |put| {
            let mut summaries = Vec::new();
            let mut record = view.read_layer(layer, |range, mut losing| {
                if (layer, range.block) == (location.layer, location.block) {
                    match losing.binary_search(&location.index) {
                        _ if forgery == Forgery::LostChunk => return Ok(()),
                        Ok(at) => drop(losing.remove(at)),
                        Err(at) => losing.insert(at, location.index),
                    }
                }
                summaries.push(view.method.summarise(range, &losing));
                let block = encode_block(&losing, |&index| index, range.size, view.method.chunk_shift());
                (0..).zip(chunks_of(&block)).try_for_each(|(chunk, bytes)| put(view.key(range.name(), chunk), bytes))
            })?;
            if forgery == Forgery::FlippedBitAndDigest {
                record = LayerRecord { summary: summaries.into_iter().sum::<LossSummary>(), ..record };
            }
            put(view.record_key(layer), &coding::encode(record))
        });
        commit.unwrap();
    }
    drop(writer);
    drop(lock);
    (directory, View::open(&forged, &forged, 0).unwrap())
}

fn run(view: &View, content: Content, step: Step) -> crate::error::Result<u64> {
    let resources = Options::default().resources(Purpose::Summaries).unwrap();
    Verifier { view, resources, network: None, progress: &() }.run(&Planned { step, content })
}

fn run_sample(view: &View, content: Content) -> crate::error::Result<u64> {
    run(view, content, Step::Sample((audit(content).sample)(view.part(content)?, None, 1)))
}

#[track_caller]
fn assert_damage<T: std::fmt::Debug>(result: crate::error::Result<T>, saying: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::Damaged && error.to_string().contains(saying), "{error}");
}

#[test]
fn a_lost_chunk_is_never_read_as_wins() {
    let (_directory, view) = forge(&[5, 5, 3], Forgery::LostChunk);
    assert_damage(check_records(&view, &()), "layer 13: part");
    assert_damage(
        view.answer_all(&[(&"5,5,3".parse::<crate::Position>().unwrap(), Detail::Outcome)]).remove(0),
        "is missing",
    );
}

#[test]
fn a_flipped_bit_breaks_its_layers_record() {
    let (_directory, view) = forge(&[5, 5, 3], Forgery::FlippedBit);
    assert_damage(check_records(&view, &()), "layer 13: its count of losing");
}

#[test]
fn a_wrong_bit_with_a_valid_digest_breaks_the_rules() {
    for (rows, saying) in [([5, 5, 3], "5,5,3 is stored as a win"), ([6, 4, 3], "6,4,3 is stored as a loss")] {
        let (directory, view) = forge(&rows, Forgery::FlippedBitAndDigest);
        check_records(&view, &()).unwrap();
        assert_damage(run(&view, Content::Bits, Step::Exhaustive), saying);
        assert_damage(run_sample(&view, Content::Bits), saying);
        let resources = Options::default().resources(Purpose::Summaries).unwrap();
        assert_damage(
            run(&view, Content::Bits, Step::SolveAgain(view.chosen_method())),
            "layer 13: its digest differs",
        );
        assert_damage(
            run(&view, Content::Bits, Step::Recompute(again::by_other_method(&view, resources).unwrap(), None)),
            "layer 13: its digest differs from that of a run by rows",
        );
        {
            let sound = crate::Table::open(directory.path().join("sound")).unwrap().layers().unwrap();
            assert_damage(
                super::against::compare(&view, &sound, "another").map(drop),
                "layer 13: its digest differs from that of another",
            );
        }
        let position = crate::Position::new(rows).unwrap();
        assert_damage(view.answer_all(&[(&position, Detail::WinningMoves)]).remove(0), "disagrees with its moves");
        let path = directory.path().join("forged");
        generate(&path, &Bound::in_box(8, 8), &Options { rebuild_from: Some(13), ..Options::default() }, &()).unwrap();
        assert_eq!(run(&View::open(&path, &path, 0).unwrap(), Content::Bits, Step::Exhaustive).unwrap(), 12_869);
    }
}

#[test]
fn a_wrong_value_with_a_valid_digest_breaks_its_definition() {
    use crate::method::packed;
    for part in [0, 1] {
        let directory = tempfile::tempdir().unwrap();
        generate(directory.path(), &Bound::in_box(5, 5), &Options { values: true, ..Options::default() }, &()).unwrap();
        let sound = View::open(directory.path(), directory.path(), 0).unwrap();
        let values = sound.part(Content::Values).unwrap();
        let location = values.method.locate(&[5, 5, 5]).unwrap();
        let mut entries = Vec::new();
        for layer in values.stored_layers() {
            let mut summary = LossSummary::default();
            for range in values.method.block_ranges(layer) {
                let mut pairs = values.block::<Pairs>(range).unwrap();
                let mut block = Vec::new();
                if (layer, range.block) == (location.layer, location.block) {
                    pairs[location.index as usize][part] += 1;
                }
                packed::encode(&pairs, &mut block);
                summary += values.method.summarise_coded(range, &block).unwrap();
                entries.push((values.key(range.name(), 0), block.split_off(4)));
            }
            entries.push((
                values.record_key(layer),
                coding::encode(LayerRecord { summary, ..values.record(layer).unwrap() }),
            ));
        }
        let lock = Lock::take(directory.path()).unwrap();
        let writer = Writer::open(&lock).unwrap();
        writer.store.drop_files(entries[0].0, entries[entries.len() - 1].0).unwrap();
        writer.store.commit(4096, |put| entries.iter().try_for_each(|(key, value)| put(*key, value))).unwrap();
        drop(writer);
        drop(lock);
        let table = crate::Table::open(directory.path()).unwrap();
        table.verify(crate::Check::Records, &Options::default(), &()).unwrap();
        assert_damage(table.verify(crate::Check::Deep, &Options::default(), &()), "5,5,5 is stored with value");
        assert_damage(run_sample(&table.view(), Content::Values), "5,5,5 is stored with value");
    }
}
