/* Proves, by the rules of Chomp alone, that a list holds exactly the losing positions of a box. It shares no code with
 * chomp, and needs two bits of memory for each position.
 *
 *   cc -O2 -o check_losses tools/check_losses.c
 *   chomp export | ./check_losses 10x42
 *
 * A position loses if and only if no move from it reaches a loss, and only one set of positions has that property.
 * So it marks each position that has a move to a listed one, and requires every position to be listed or marked, but
 * not both. It reads what stands in square brackets, as in [5,5,3], and passes over the rest: a misread list can only
 * fail. The exit code is 0 if the list is proved, 1 if it is wrong, and 2 for bad input. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 64, MAX_COLS = 4096 };

static int rows, cols;
/* A position's number is the sum of before[row][length] over its rows: how many positions agree with it in the earlier
 * rows, and are shorter in this one. The empty position is number 0. */
static uint64_t before[MAX_ROWS][MAX_COLS + 2];
static uint64_t *listed, *marked;

static _Noreturn void stop(int code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  exit(code);
}

static int has(const uint64_t *set, uint64_t number) { return set[number / 64] >> number % 64 & 1; }

static void add(uint64_t *set, uint64_t number) { set[number / 64] |= (uint64_t)1 << number % 64; }

/* Fills the table, and returns how many positions there are. */
static uint64_t count_positions(void) {
  for (int row = rows - 1; row >= 0; row--)
    for (int length = 0; length <= cols; length++) {
      uint64_t with_this_length = row == rows - 1 ? 1 : before[row + 1][length + 1];
      before[row][length + 1] = before[row][length] + with_this_length;
      if (before[row][length + 1] >> 48) stop(2, "The box is too large. Name a smaller one.\n");
    }
  return before[0][cols + 1];
}

static uint64_t number_of(const int *lengths, int first_row, int end_row) {
  uint64_t number = 0;
  for (int row = first_row; row < end_row; row++) number += before[row][lengths[row]];
  return number;
}

/* Marks each way to give the rows from `row` to `end_row` falling lengths: this one from `least` to `most`, and the
 * later ones at least `cut`. `number` is the sum for all the other rows. */
static void mark_fillings(uint64_t number, int row, int end_row, int least, int most, int cut) {
  for (int length = least; length <= most; length++)
    if (row + 1 == end_row) add(marked, number + before[row][length]);
    else mark_fillings(number + before[row][length], row + 1, end_row, cut, length, cut);
}

/* A bite cuts one row and some that follow it to one length, and so leaves a run of equal rows. Before the bite, the
 * first of them was longer, and the others at least as long. */
static void mark_parents(const int *loss) {
  for (int row = 0, end_row; row < rows; row = end_row) {
    for (end_row = row + 1; end_row < rows && loss[end_row] == loss[row];) end_row++;
    uint64_t others = number_of(loss, 0, row) + number_of(loss, end_row, rows);
    mark_fillings(others, row, end_row, loss[row] + 1, row ? loss[row - 1] : cols, loss[row]);
  }
}

/* Reads the next position, and returns 0 if there is none. */
static int read_position(int *lengths) {
  int symbol, row = 0;
  while ((symbol = getchar()) != '[')
    if (symbol == EOF) return 0;
  memset(lengths, 0, sizeof(int) * MAX_ROWS);
  while ((symbol = getchar()) != ']' && row < rows && lengths[row] <= cols)
    if (symbol >= '0' && symbol <= '9') lengths[row] = lengths[row] * 10 + symbol - '0';
    else if (symbol == ',' || symbol == ';') row++;
    else if (symbol != ' ' && symbol != '\0') break;
  int fits = symbol == ']' && row < rows && lengths[0] >= 1 && lengths[0] <= cols;
  for (row = 1; row < rows; row++) fits = fits && lengths[row] <= lengths[row - 1];
  if (!fits) stop(2, "The list has something in brackets that is not a position within %dx%d.\n", rows, cols);
  return 1;
}

static _Noreturn void refute(uint64_t number) {
  int is_listed = has(listed, number);
  for (int row = 0, length = cols; row < rows; row++) {
    while (before[row][length] > number) length--;
    number -= before[row][length];
    if (length) fprintf(stderr, row ? ",%d" : "%d", length);
  }
  stop(1, is_listed ? " is listed, but has a move to a listed position.\n" : " is not listed, but has no move to one.\n");
}

static int bite_wins(int height, int width, int bitten_row, int bitten_col) {
  int left[MAX_ROWS] = {0};
  for (int row = 0; row < height; row++) left[row] = row + 1 < bitten_row ? width : bitten_col - 1;
  return has(listed, number_of(left, 0, rows));
}

static void print_if_several_moves(int height, int width) {
  int count = 0;
  for (int cell = 0; cell < height * width; cell++) count += bite_wins(height, width, cell / width + 1, cell % width + 1);
  if (count < 2) return;
  printf("%dx%d has %d winning moves:", height, width, count);
  for (int row = 1; row <= height; row++)
    for (int col = 1; col <= width; col++)
      if (bite_wins(height, width, row, col)) printf(" (%d,%d)", row, col);
  printf("\n");
}

int main(int count, char **arguments) {
  char extra;
  if (count != 2 || sscanf(arguments[1], "%5d%*1[xX]%5d%c", &rows, &cols, &extra) != 2 || rows < 1 || rows > MAX_ROWS ||
      cols < 1 || cols > MAX_COLS)
    stop(2, "Usage: chomp export | check_losses ROWSxCOLS, with up to %d rows of %d\n", MAX_ROWS, MAX_COLS);
  uint64_t positions = count_positions(), losses = 0;
  listed = calloc(positions / 64 + 1, sizeof *listed);
  marked = calloc(positions / 64 + 1, sizeof *marked);
  if (!listed || !marked) stop(2, "The box needs %.1f GB of memory. Name a smaller one.\n", (double)positions / 4e9);

  for (int loss[MAX_ROWS]; read_position(loss);) {
    uint64_t number = number_of(loss, 0, rows);
    losses += !has(listed, number);
    add(listed, number);
    mark_parents(loss);
  }
  for (uint64_t number = 1; number < positions; number++)
    if (has(listed, number) == has(marked, number)) refute(number);

  printf("Proved: these %llu are exactly the losses among the %llu positions within %dx%d.\n", (unsigned long long)losses,
         (unsigned long long)positions - 1, rows, cols);
  for (int height = 1; height <= rows; height++)
    for (int width = 1; width <= cols; width++)
      if (width >= height || height > cols) print_if_several_moves(height, width);
  return 0;
}
