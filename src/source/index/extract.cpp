// The index has the state of each file's hash at every multiple of IndexedFile::piece_size. A run of pieces
// is hashed from the state at its start, and must end in the state at its end, or in the file's sha256. So a
// part of a file can be checked by itself, and even one huge file is unpacked and checked on every core.
//
//   entry points   |                 |                 |                 |
//   files           [ a ][ b ][ c    :    :    :    :    :    :  ][ d ] [ e ]
//   wanted           ###       ###########           #############
//   jobs           <---------------------->          <------------>
//
// A job is one range of the archive, from an entry point to the exit point after its last piece. For a
// server, it is one request.
#include "source/index/extract.h"

#include <fcntl.h>

#include "base/containers.h"
#include "base/error.h"
#include "base/file_hasher.h"
#include "base/interrupt.h"
#include "base/parallel.h"

namespace rocroot {
namespace {

// Small enough to stay in the CPU's cache from inflating to hashing to writing.
constexpr size_t extraction_buffer_size = 256 << 10;
constexpr uint64_t smallest_reserved_copy = 64 << 20;
// A job ends at the first entry point after either of these.
constexpr uint64_t packed_bytes_of_a_job = 8 << 20;
constexpr uint64_t plain_bytes_of_a_job = 48 << 20;
// Reading this much in vain costs less than another request.
constexpr uint64_t longest_gap_in_a_job = 64 << 10;
// An inflater may look a few bytes past those that it uses.
constexpr uint64_t bytes_past_an_exit = 16;

// Pieces of one file that follow each other.
struct PieceRun {
  const IndexedFile* file = nullptr;
  const std::vector<Destination>* destinations = nullptr;
  uint64_t start = 0;  // in the file
  uint64_t end = 0;
};

[[noreturn]] void fail_other_bytes() { fail("a file in it does not have the hash that it had"); }

FileHasher hash_up_to(const IndexedFile& file, uint64_t offset) {
  return offset == 0 ? FileHasher() : FileHasher(file.hash_states.at(offset / IndexedFile::piece_size - 1));
}

// Hashes a run's bytes, and writes them to each of its destinations.
class PieceWriter {
 public:
  explicit PieceWriter(const PieceRun& run)
      : run_(run), position_(run.start), hasher_(hash_up_to(*run.file, run.start)) {
    for (const Destination& destination : *run.destinations)
      outputs_.push_back(destination.memory ? File() : File(destination.path, O_WRONLY | O_CREAT));
  }

  void add(std::string_view bytes) {
    if (bytes.size() > run_.end - position_) fail_other_bytes();
    hasher_.add(bytes);
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const Destination& destination = (*run_.destinations)[i];
      if (destination.memory) {
        bytes.copy(destination.memory + position_, bytes.size());
      } else {
        outputs_[i].write_at(destination.offset + position_, bytes);
      }
    }
    position_ += bytes.size();
    if (position_ == run_.end) finish();
  }

 private:
  void finish() {
    const IndexedFile& file = *run_.file;
    if (hasher_.sha256() != (run_.end == file.size ? file.sha256 : hash_up_to(file, run_.end).sha256()))
      fail_other_bytes();
    for (File& output : outputs_) {
      if (output.is_open()) output.close();
    }
  }

  PieceRun run_;
  uint64_t position_;
  FileHasher hasher_;
  std::vector<File> outputs_;
};

// For each piece of a file, whether any of its bytes is needed.
std::vector<bool> needed_pieces(uint64_t file_size, std::vector<ByteRange> unneeded) {
  constexpr uint64_t piece_size = IndexedFile::piece_size;
  std::sort(unneeded.begin(), unneeded.end(),
            [](const ByteRange& a, const ByteRange& b) { return a.offset < b.offset; });
  unneeded.push_back({file_size, 0});
  std::vector<bool> needed((file_size + piece_size - 1) / piece_size);
  uint64_t start = 0;
  for (const ByteRange& range : unneeded) {
    const uint64_t end = std::min(range.offset, file_size);
    for (uint64_t piece = start / piece_size; start < end && piece * piece_size < end; ++piece)
      needed[piece] = true;
    start = std::max(start, range.end());
  }
  return needed;
}

struct RangeJob {
  ByteRange packed;
  uint64_t plain_start = 0;
  std::vector<PieceRun> runs;
};

std::vector<RangeJob> cut_into_jobs(const Index& index, const Extraction& wanted) {
  std::vector<RangeJob> jobs;
  const EntryPoint* last_point = nullptr;
  const auto add = [&](const PieceRun& piece) {
    const EntryPoint& point = index.map.entry_before(*piece.file->offset + piece.start);
    const bool starts_a_job =
        jobs.empty() ||
        (&point != last_point && (point.packed_offset > jobs.back().packed.end() + longest_gap_in_a_job ||
                                  jobs.back().packed.size >= packed_bytes_of_a_job ||
                                  point.plain_offset - jobs.back().plain_start >= plain_bytes_of_a_job));
    if (starts_a_job) jobs.push_back({{point.packed_offset}, point.plain_offset});
    last_point = &point;
    RangeJob& job = jobs.back();
    const uint64_t exit = index.map.exit_after(*piece.file->offset + piece.end).packed_offset;
    job.packed.size = std::min(exit + bytes_past_an_exit, index.packed_size) - job.packed.offset;
    if (!job.runs.empty() && job.runs.back().file == piece.file && job.runs.back().end == piece.start) {
      job.runs.back().end = piece.end;
    } else {
      job.runs.push_back(piece);
    }
  };
  for (const auto& [number, each] : wanted) {
    const IndexedFile& file = index.files[number];
    const std::vector<bool> needed = needed_pieces(file.size, each.unneeded);
    for (uint64_t start = 0; start < file.size; start += IndexedFile::piece_size) {
      if (needed[start / IndexedFile::piece_size])
        add({&file, &each.destinations, start, std::min(file.size, start + IndexedFile::piece_size)});
    }
  }
  return jobs;
}

void run_job(const OpenRange& open, const StreamMap& map, const RangeJob& job, Progress& progress) {
  const ByteSource packed = open(job.packed);
  StretchReader reader(map, packed, job.packed.offset);
  std::string buffer(extraction_buffer_size, '\0');
  for (const PieceRun& run : job.runs) {
    PieceWriter writer(run);
    for (uint64_t start = run.start; start < run.end; start += buffer.size()) {
      const size_t count = std::min<uint64_t>(buffer.size(), run.end - start);
      reader.read_at(*run.file->offset + start, {buffer.data(), count});
      writer.add({buffer.data(), count});
    }
  }
  // A response that is read to its end leaves its connection open for the next.
  while (packed(buffer) > 0) continue;
  progress.advance(job.packed.size);
}

void reserve_large_files(const Index& index, const Extraction& wanted) {
  for (const auto& [number, each] : wanted) {
    const uint64_t size = index.files[number].size;
    if (size < smallest_reserved_copy || !each.unneeded.empty()) continue;
    for (const Destination& destination : each.destinations)
      File(destination.path, O_WRONLY | O_CREAT).reserve(destination.offset + size);
  }
}

// Thrown to leave an archive's reader once the last wanted file has been read.
struct ReadEnough {};

}  // namespace

bool can_be_entered_for(const Index& index, size_t file) {
  return index.map.entry_points.size() > 1 && index.files[file].offset;
}

uint64_t bytes_before(const Index& index, size_t file) {
  if (const std::optional<uint64_t> offset = index.files[file].offset)
    return *offset - index.map.entry_before(*offset).plain_offset;
  uint64_t sum = 0;
  for (size_t earlier = 0; earlier < file; ++earlier) sum += index.files[earlier].size;
  return sum;
}

uint64_t packed_bytes_for(const Index& index, const Extraction& wanted) {
  uint64_t sum = 0;
  for (const RangeJob& job : cut_into_jobs(index, wanted)) sum += job.packed.size;
  return sum;
}

void extract_ranges(const OpenRange& open, unsigned threads, const Index& index, const Extraction& wanted,
                    Progress& progress) {
  const std::vector<RangeJob> jobs = cut_into_jobs(index, wanted);
  for (const RangeJob& job : jobs) progress.add_to_total(job.packed.size);
  reserve_large_files(index, wanted);
  // Threads that write to one file wait for its lock, so each takes its jobs from another part of the list.
  const size_t part_size = (jobs.size() + threads - 1) / threads;
  const auto job_of_turn = [&](size_t turn) {
    const size_t i = turn % threads * part_size + turn / threads;
    if (i < jobs.size()) run_job(open, index.map, jobs[i], progress);
  };
  parallel_for(part_size == 1 ? jobs.size() : threads * part_size, threads, job_of_turn);
}

void extract_in_order(const std::function<void(const ArchiveVisitor&)>& read, const Index& index,
                      const Extraction& wanted, Progress& progress) {
  for (const auto& [number, each] : wanted) progress.add_to_total(index.files[number].size);
  if (wanted.empty()) return;
  reserve_large_files(index, wanted);
  std::vector<char> buffer(extraction_buffer_size);
  size_t next_number = 0;
  size_t files_left = wanted.size();
  std::shared_ptr<PieceWriter> writer;
  // Hashes and writes behind the reader.
  Lane lane(job_count() > 1 ? 16 : 0);

  const auto begin_member = [&](const ArchiveMember& member) {
    if (files_left == 0) throw ReadEnough();
    if (!member.has_bytes()) return false;
    const size_t number = next_number++;
    const Wanted* each = lookup(wanted, number);
    if (!each) return false;
    if (member.size != index.files[number].size) fail_other_bytes();
    --files_left;
    writer =
        std::make_shared<PieceWriter>(PieceRun{&index.files[number], &each->destinations, 0, member.size});
    return true;
  };
  const auto add_bytes = [&](std::string_view bytes) {
    lane.push([writer, copy = std::string(bytes)] { writer->add(copy); });
    progress.advance(bytes.size());
  };
  const auto add_zeros = [&](uint64_t size) {
    const std::string zeros(std::min<uint64_t>(size, extraction_buffer_size), '\0');
    for (uint64_t added = 0; added < size; added += zeros.size())
      add_bytes(std::string_view(zeros).substr(0, size - added));
  };
  try {
    read({.next_block = [&] { return std::span(buffer); },
          .member = begin_member,
          .bytes = add_bytes,
          .hole = add_zeros});
  } catch (const ReadEnough&) {
    check_interrupt();
  }
  lane.finish();
  if (files_left > 0) fail_other_bytes();
}

}  // namespace rocroot
