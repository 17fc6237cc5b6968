//! Solves one head from the lists of the heads that are one bite away, and writes its own list.
//!
//! A bite that leaves the head's last row `j` long does not touch a body that is at most `j` wide: that body wins if it
//! is in the list. A wider body is cut to one whose first row is `j`, just as by a bite in the body's own first row. So
//! the list's last segment goes into that row's bitmap, and is widened with it.

use super::cursor::Cursor;
use super::growing::GrowingLists;
use super::store::Store;
use super::writer::ListWriter;
use crate::error::Result;
use crate::kernel::bitmap::{Bits, merge};
use crate::kernel::{Isa, Kernel, PAGE_BITS, PAGE_WORDS, Scatter, vectorised, words_for};
use crate::method::rows::body::{BodySolver, Feed};
use crate::method::rows::index::Rows;
use crate::method::rows::tables::Level;
use crate::method::rows::tile::{Source, widen};
use std::ops::Range;

/// The list of a head that is one bite away.
struct Child<'a> {
    /// Of that head's bodies.
    width: usize,
    cursor: Cursor<'a>,
}

/// One thread's working space for a band.
pub struct ListFeed<'a> {
    index: &'a Rows,
    store: &'a Store<'a>,
    growing: &'a GrowingLists,
    kernel: Kernel,
    tile_width: usize,
    /// The lists that reach the current segment, widest first.
    children: Vec<Child<'a>>,
    /// So many of the first go on past the segment, and are set in the window.
    wider_children: usize,
    scatter: Scatter,
    /// The first tile's wins by the lists that end within it.
    narrow_wins: Vec<u64>,
    /// The wins by the wider lists, from the body `window_start` to the last page that was read.
    window: Vec<u64>,
    window_start: usize,
    /// The serial of the first body in the next page to read.
    next_read: usize,
    writer: ListWriter<'a>,
}

impl<'a> ListFeed<'a> {
    pub fn new(
        index: &'a Rows,
        levels: &[Level],
        store: &'a Store<'a>,
        growing: &'a GrowingLists,
        kernel: Kernel,
    ) -> Self {
        let words = words_for(Level::largest_tile(index, levels) + 2 * PAGE_BITS);
        Self {
            index,
            store,
            growing,
            kernel,
            tile_width: levels[index.body_rows].tile_width,
            children: Vec::new(),
            wider_children: 0,
            scatter: Scatter::new(),
            narrow_wins: vec![0; words],
            window: vec![0; words],
            window_start: 0,
            next_read: 0,
            writer: ListWriter::new(kernel),
        }
    }

    /// Returns the pages of the head's list, unless it has no loss.
    pub fn solve_head(&mut self, solver: &mut BodySolver<'_>, head: &[u32]) -> Result<Option<&[u8]>> {
        let width = head[head.len() - 1] as usize;
        let Rows { body_rows, ref sizes, .. } = *self.index;
        let front = head.iter().sum::<u32>() as usize;
        self.find_children(head, front);
        let link =
            (front < *self.growing.fronts.end()).then(|| self.growing.list(&self.store.places, sizes.serial(head)));
        self.writer.begin(sizes.of(body_rows, width), link);
        self.solve_first_tile(solver, width)?;
        for length in self.tile_width + 1..=width {
            while self.children.pop_if(|child| child.width < length).is_some() {}
            self.wider_children = self.children.partition_point(|child| child.width > length);
            let bodies = sizes.before(body_rows, length)..sizes.of(body_rows, length);
            self.solve_segment(solver, length - self.tile_width, bodies)?;
        }
        Ok(self.writer.finish())
    }

    fn find_children(&mut self, head: &[u32], own_front: usize) {
        let sizes = &self.index.sizes;
        let own_serial = sizes.serial(head);
        let width = head[head.len() - 1] as usize;
        self.children.clear();
        for kept in (0..head[0] as usize).rev() {
            let mut serial = own_serial;
            let mut front = own_front;
            // The poison is not bitten.
            for row in (usize::from(kept == 0)..head.partition_point(|&length| length as usize > kept)).rev() {
                let rows = head.len() - row;
                serial -= sizes.before(rows, head[row] as usize) - sizes.before(rows, kept);
                front -= head[row] as usize - kept;
                let cursor = if front < *self.growing.fronts.start() {
                    self.store.cursor(serial)
                } else {
                    Cursor::of_growing(self.growing.list(&self.store.places, serial))
                };
                self.children.extend(cursor.map(|cursor| Child { width: kept.min(width), cursor }));
            }
        }
    }

    fn solve_first_tile(&mut self, solver: &mut BodySolver<'_>, width: usize) -> Result<()> {
        let Rows { body_rows, ref sizes, .. } = *self.index;
        let tile_width = width.min(self.tile_width);
        vectorised!(self.kernel, |isa| self.read_narrow(isa, tile_width))?;
        self.wider_children = self.children.len();
        let words = std::mem::take(&mut self.narrow_wins);
        solver.tiles.sources.push(Source { words, origin: 0, is_read_again: false });
        let solved = self.solve_segment(solver, 0, 0..sizes.of(body_rows, tile_width));
        self.narrow_wins = solver.tiles.sources.pop().expect("it was pushed above").words;
        if tile_width < width {
            let [at, count] = [sizes.before(body_rows, tile_width), sizes.of(body_rows - 1, tile_width)];
            let first_row = &mut solver.tiles.by_row[body_rows];
            vectorised!(self.kernel, |isa| merge(isa, first_row, &self.narrow_wins, at, None, count));
        }
        solved
    }

    fn solve_segment(&mut self, solver: &mut BodySolver<'_>, segment: usize, bodies: Range<usize>) -> Result<()> {
        self.window_start = bodies.start;
        self.next_read = bodies.start;
        self.writer.begin_segment(bodies.start);
        solver.solve_segment(segment, self)?;
        // A limit on squares may have left the segment's end unsolved.
        self.skip_pages_before(bodies.end + PAGE_BITS - 1)?;
        self.writer.end_segment(bodies.end);
        Ok(())
    }

    /// Reads the lists that end within the first tile, narrowest first, and widens their wins as it goes.
    #[inline(always)]
    fn read_narrow<I: Isa>(&mut self, isa: I, tile_width: usize) -> Result<()> {
        let Rows { body_rows, ref sizes, .. } = *self.index;
        self.narrow_wins[0] = 0;
        for width in 0..=tile_width {
            if width > 0 {
                widen(isa, &mut self.narrow_wins, sizes, body_rows, width - 1);
            }
            let wider = self.children.partition_point(|child| child.width > width);
            for page in 0..sizes.of(body_rows, width).div_ceil(PAGE_BITS) {
                let target = &mut self.narrow_wins[page * PAGE_WORDS..];
                set_pages::<I>(&mut self.children[wider..], &mut self.scatter, target)?;
            }
            self.children.truncate(wider);
        }
        Ok(())
    }

    /// Reads pages up to the body `end`.
    #[inline(always)]
    fn read_pages<I: Isa>(&mut self, _: I, end: usize, first_row: &mut Source) -> Result<()> {
        let (wider, ending) = self.children.split_at_mut(self.wider_children);
        while self.next_read < end {
            if !wider.is_empty() {
                let target = &mut self.window[(self.next_read - self.window_start) / 64..][..PAGE_WORDS];
                target.fill(0);
                set_pages::<I>(wider, &mut self.scatter, target)?;
            }
            if !ending.is_empty() {
                let target = &mut first_row.words[(self.next_read - first_row.origin) / 64..];
                set_pages::<I>(ending, &mut self.scatter, target)?;
            }
            self.next_read += PAGE_BITS;
        }
        Ok(())
    }

    /// Passes over the pages that end by this body.
    fn skip_pages_before(&mut self, body: usize) -> Result<()> {
        while self.next_read + PAGE_BITS <= body {
            self.children.iter_mut().try_for_each(|child| child.cursor.next_page().map(drop))?;
            self.next_read += PAGE_BITS;
        }
        Ok(())
    }

    /// Drops the window's words before this body.
    fn slide_window(&mut self, body: usize) {
        let dropped = (body.min(self.next_read) - self.window_start) / 64;
        if self.wider_children > 0 && body < self.next_read {
            self.window.copy_within(dropped..(self.next_read - self.window_start) / 64, 0);
        }
        self.window_start += dropped * 64;
    }
}

impl Feed for ListFeed<'_> {
    fn wins(&mut self, bodies: Range<usize>, first_source: &mut Source) -> Result<Option<Bits<'_>>> {
        if bodies.end > self.next_read {
            self.skip_pages_before(bodies.start)?;
            self.slide_window(bodies.start);
            vectorised!(self.kernel, |isa| self.read_pages(isa, bodies.end, first_source))?;
        }
        Ok((self.wider_children > 0).then(|| Bits { words: &self.window, at: bodies.start - self.window_start }))
    }

    fn add_losses(&mut self, start: usize, places: &[u32]) {
        self.writer.add_losses(start, places);
    }
}

/// Sets the next page of each list in `target`.
#[inline(always)]
fn set_pages<I: Isa>(children: &mut [Child<'_>], scatter: &mut Scatter, target: &mut [u64]) -> Result<()> {
    /// Of a page of the usual length.
    const CACHE_LINES: usize = 8;
    for child in children {
        scatter.add(child.cursor.next_page()?, target);
        // Its next page arrives while this one's tiles are solved.
        let address = child.cursor.address();
        (0..CACHE_LINES).for_each(|line| I::prefetch(address.wrapping_add(line * 64)));
    }
    scatter.finish(target);
    Ok(())
}
