//! Forges tables whose files are sound, to show that each check can fail.

use super::{again, deep};
use crate::bound::digest::Tally;
use crate::method::chunk::{chunks_of, encode_block};
use crate::method::cost::Purpose;
use crate::table::check::check_records;
use crate::table::directory::Lock;
use crate::table::format::{self, LayerRecord};
use crate::table::view::View;
use crate::table::writer::Writer;
use crate::{Bound, ErrorKind, Options, generate};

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
    generate(&sound, &Bound::in_box(8, 8), &Options::default(), &()).unwrap();
    let view = View::open(&sound, &sound, 0).unwrap();
    let slot = view.method.locate(rows).unwrap();
    let lock = Lock::take(&forged).unwrap();
    let writer = Writer::open(&lock).unwrap();
    writer.set_header(&view.header().unwrap(), None).unwrap();
    for layer in view.stored_layers() {
        let commit = writer.store.commit(|put| {
            let mut tallies = Vec::new();
            let mut record = view.read_layer(layer, |extent, mut losing| {
                if (layer, extent.block) == (slot.layer, slot.block) {
                    match losing.binary_search(&slot.index) {
                        _ if forgery == Forgery::LostChunk => return Ok(()),
                        Ok(at) => drop(losing.remove(at)),
                        Err(at) => losing.insert(at, slot.index),
                    }
                }
                tallies.push(view.method.tally(extent, &losing));
                let block = encode_block(&losing, |&index| index, extent.size, view.method.chunk_shift());
                (0..)
                    .zip(chunks_of(&block))
                    .try_for_each(|(chunk, bytes)| put(view.key(layer, extent.block, chunk), bytes))
            })?;
            if forgery == Forgery::FlippedBitAndDigest {
                record = LayerRecord { tally: tallies.into_iter().sum::<Tally>(), ..record };
            }
            put(view.record_key(layer), &format::encode(record))
        });
        commit.unwrap();
    }
    drop(writer);
    drop(lock);
    (directory, View::open(&forged, &forged, 0).unwrap())
}

#[track_caller]
fn assert_damage<T: std::fmt::Debug>(result: crate::error::Result<T>, saying: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::Damaged && error.to_string().contains(saying), "{error}");
}

#[test]
fn a_lost_chunk_is_never_read_as_wins() {
    let (_directory, view) = forge(&[5, 5, 3], Forgery::LostChunk);
    assert_damage(check_records(&view, &()), "layer 13: chunk 0");
    assert_damage(view.probe(&"5,5,3".parse::<crate::Position>().unwrap()), "is missing");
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
        assert_damage(deep::exhaustive(&view, &()), saying);
        assert_damage(deep::sampled(&view, deep::Sample::affordable(&view, 1), &()), saying);
        let resources = Options::default().resources(Purpose::Tallies).unwrap();
        assert_damage(again::Solver::own(&view).compare(&view, resources, None, &()), "layer 13: its digest differs");
        assert_damage(
            again::Solver::other(&view, resources).unwrap().compare(&view, resources, None, &()),
            "layer 13: its digest differs from that of a run by rows",
        );
        #[cfg(feature = "app")]
        {
            let sound = crate::Table::open(directory.path().join("sound")).unwrap().layers().unwrap();
            assert_damage(
                super::against::compare(&view, &sound, "another").map(drop),
                "layer 13: its digest differs from that of another",
            );
        }
        assert_damage(view.answer(&crate::Position::new(rows).unwrap()), "disagrees with its moves");
        let path = directory.path().join("forged");
        generate(&path, &Bound::in_box(8, 8), &Options { rebuild_from: Some(13), ..Options::default() }, &()).unwrap();
        assert_eq!(deep::exhaustive(&View::open(&path, &path, 0).unwrap(), &()).unwrap(), 12_869);
    }
}

#[test]
fn a_wrong_value_with_a_valid_digest_breaks_its_definition() {
    use crate::method::values::packed;
    for part in [0, 1] {
        let directory = tempfile::tempdir().unwrap();
        generate(directory.path(), &Bound::in_box(5, 5), &Options { values: true, ..Options::default() }, &()).unwrap();
        let sound = View::open(directory.path(), directory.path(), 0).unwrap();
        let values = sound.expect_values().unwrap();
        let (slot, mut entries) = (values.method.locate(&[5, 5, 5]).unwrap(), Vec::new());
        for layer in values.stored_layers() {
            let mut tally = Tally::default();
            for extent in values.method.extents(layer) {
                let (mut pairs, mut block) = (values.pairs(extent).unwrap(), Vec::new());
                if (layer, extent.block) == (slot.layer, slot.block) {
                    pairs[slot.index as usize][part] += 1;
                }
                packed::encode(&pairs, &mut block);
                tally += values.method.tally_coded(extent, &block).unwrap();
                entries.push((values.key(layer, extent.block, 0), block.split_off(4)));
            }
            entries.push((
                values.record_key(layer),
                format::encode(LayerRecord { tally, ..values.record(layer).unwrap() }),
            ));
        }
        let lock = Lock::take(directory.path()).unwrap();
        let writer = Writer::open(&lock).unwrap();
        writer.store.drop_files(entries[0].0, entries[entries.len() - 1].0).unwrap();
        writer.store.commit(|put| entries.iter().try_for_each(|(key, value)| put(*key, value))).unwrap();
        drop(writer);
        drop(lock);
        let table = crate::Table::open(directory.path()).unwrap();
        table.verify(crate::Check::Records, &Options::default(), &()).unwrap();
        assert_damage(table.verify(crate::Check::Deep, &Options::default(), &()), "5,5,5 is stored with value");
        assert_damage(super::values::sampled(&table.view(), 1, &()), "5,5,5 is stored with value");
    }
}
