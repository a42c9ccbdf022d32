#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "support/test-support.h"
#include "table/encoding.h"
#include "text/symbol-table.h"

namespace hearken {
namespace {

using namespace std::string_literals;
using Strings = std::vector<std::string>;

std::string RandomBytes(size_t size) {
  Random random(size);
  std::string bytes(size, 0);
  for (char& c : bytes) c = static_cast<char>(random.Below(16));
  return bytes;
}

Strings LinesOf(const std::string& bytes) {
  Strings lines;
  for (LineReader reader(Input::FromBytes(bytes, "f")); reader.Next();) {
    lines.push_back(fmt::format("{} {}", reader.Where(), reader.line()));
  }
  return lines;
}

TEST(StreamTest, PiecesOfAnySizeSurviveEveryRoute) {
  const TempDir dir;
  const std::string bytes = RandomBytes(400000);
  const std::string path = dir.Path("f");
  for (const auto& [to, from] : {std::pair{path, path},
                                 {path + ".gz", path + ".gz"},
                                 {path + ".gz", "gunzip -c " + path + ".gz |"},
                                 {"| gzip -c >" + path, "cat " + path + "|"}}) {
    Random random(1);
    const auto piece = [&](size_t done) {
      return std::min<size_t>(random.Below(1 << random.Below(18)), bytes.size() - done);
    };
    Output output(to);
    while (output.offset() < std::ssize(bytes)) {
      output.Write(bytes.data() + output.offset(), piece(output.offset()));
    }
    output.Close();
    Input input(from);
    for (size_t done = 0; done < bytes.size();) {
      ASSERT_EQ(input.PeekBytes(9), bytes.substr(done, 9)) << from;
      std::string got(piece(done), 0);
      input.Read(got.data(), got.size());
      ASSERT_TRUE(got == bytes.substr(done, got.size())) << from;
      done += got.size();
    }
    EXPECT_EQ(input.Get(), Input::kEnd);
    input.Close();
  }
}

TEST(StreamTest, SeeksInsideAndOutsideTheBuffer) {
  const TempDir dir;
  const std::string bytes = RandomBytes(100000);
  Input input(dir.Write("f", bytes) + ":7");
  EXPECT_EQ(input.PeekBytes(20), bytes.substr(7, 20));
  Random random(2);
  for (int i = 0; i < 300; ++i) {
    const int offset = random.Below(i % 2 == 0 ? 60000 : 3000);
    std::string got(random.Below(1 << random.Below(16)), 0);
    input.Seek(offset);
    input.Read(got.data(), got.size());
    ASSERT_TRUE(got == bytes.substr(offset, got.size())) << i;
  }
}

TEST(StreamTest, GzipMayBeJoinedButNotCut) {
  const TempDir dir;
  WriteFile(dir.Path("a.gz"), "hello");
  const std::string member = dir.Read("a.gz");
  EXPECT_EQ(Input::FromBytes(member + member, "f").ReadAll(), "hellohello");
  for (size_t size = 3; size < member.size(); ++size) {
    EXPECT_TRUE(FailsWith([&] { Input::FromBytes(member.substr(0, size), "f.gz").ReadAll(); },
                          {"f.gz", "cut short"}));
  }
}

TEST(StreamTest, AFailureAnywhereInACommandIsAnError) {
  EXPECT_TRUE(FailsWith([] { Input("(echo a; exit 3) | cat |").ReadAll(); }, {"status 3"}));
  EXPECT_TRUE(FailsWith([] { Input("echo a; exit 3 |").Close(); }, {"echo a", "status 3"}));
  EXPECT_TRUE(FailsWith([] { Input("kill -9 $$ |").Close(); }, {"signal 9"}));
  EXPECT_TRUE(FailsWith([] { Output("| false | cat").Close(); }, {"status 1"}));
  EXPECT_EQ(Input("yes | head -n 1 |").ReadAll(), "y\n");
}

TEST(StreamTest, APathIsNeverACommand) {
  const TempDir dir;
  WriteFile(dir.Path("echo no:1 |"), "yes");
  EXPECT_EQ(Input::FromPath(dir.Path("echo no:1 |")).ReadAll(), "yes");
}

TEST(StreamTest, AFileIsReplacedOnlyAtClose) {
  const TempDir dir;
  const std::string path = dir.Write("f", "old");
  ASSERT_EQ(chmod(path.c_str(), 0640), 0);
  for (const bool close : {false, true}) {
    {
      Output output(path);
      output.SyncOnClose();
      output.Write("new");
      output.Flush();
      EXPECT_EQ(dir.Read("f"), "old");
      if (close) output.Close();
    }
    EXPECT_EQ(dir.Read("f"), close ? "new" : "old");
    EXPECT_EQ(ListDirectory(dir.path()), Strings{"f"});
  }
  struct stat status {};
  ASSERT_EQ(stat(path.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0640U);
}

TEST(StreamTest, WritesThroughALinkToAFileYetToBe) {
  const TempDir dir;
  MakeDirectories(dir.Path("a/b"));
  ASSERT_EQ(symlink("a/b/f", dir.Path("link").c_str()), 0);
  WriteFile(dir.Path("link"), "new");
  EXPECT_TRUE(IsLink(dir.Path("link")));
  EXPECT_EQ(dir.Read("a/b/f"), "new");
}

TEST(EncodingTest, SmallValuesHaveKaldisBytes) {
  for (const bool binary : {false, true}) {
    std::string bytes;
    Output output = Output::ToBytes(bytes);
    WriteBinaryMark(output, binary);
    WriteToken(output, "<A>");
    WriteInt(output, binary, -2);
    WriteFloat(output, binary, 0.5F);
    WriteBool(output, binary, true);
    output.Close();
    EXPECT_EQ(bytes, binary ? "\0B<A> \4\xFE\xFF\xFF\xFF\4\0\0\0\x3FT"s : "<A> -2 0.5 T ");
    Input input = Input::FromBytes(bytes, "f");
    EXPECT_EQ(ReadBinaryMark(input), binary);
    ExpectToken(input, binary, "<A>");
    EXPECT_EQ(ReadInt(input, binary), -2);
    EXPECT_EQ(ReadFloat(input, binary), 0.5F);
    EXPECT_TRUE(ReadBool(input, binary));
    EXPECT_TRUE(FailsWith([&] { ExpectToken(input, binary, "<B>"); }, {"cut short", "<B>"}));
  }
}

TEST(LineReaderTest, EveryWayOfSavingGivesTheSameLines) {
  const Strings expected{"f:1 ab я", "f:3 \xF0\x9F\x98\x80"};
  const std::string little = "a\0b\0 \0\x4F\x04\n\0\n\0\x3D\xD8\x00\xDE"s;
  std::string big = little;
  for (size_t i = 0; i < big.size(); i += 2) std::swap(big[i], big[i + 1]);
  for (const std::string& bytes :
       {"ab я\n\n\xF0\x9F\x98\x80\n"s, "\xEF\xBB\xBF ab я\t\r\n \r\n\xF0\x9F\x98\x80"s,
        "ab я\r\r\xEF\xBB\xBF\xF0\x9F\x98\x80\r\x1A"s, "\xFF\xFE" + little, "\xFE\xFF" + big}) {
    EXPECT_EQ(LinesOf(bytes), expected);
  }
  EXPECT_TRUE(FailsWith([&] { LinesOf(little); }, {"f:1", "byte-order mark", "iconv"}));
}

TEST(LineReaderTest, RefusesWhatIsNotUnicodeText) {
  EXPECT_TRUE(FailsWith([] { LinesOf("a\ncaf\xE9\n"); }, {"f:2", "iconv"}));
  EXPECT_TRUE(FailsWith([] { LinesOf("key \0B"s); }, {"f:1", "binary"}));
  EXPECT_TRUE(FailsWith(
      [] {
        LinesOf(
            "\xFF\xFE"
            "a\0b"s);
      },
      {"UTF-16", "cut short"}));
}

TEST(SymbolTableTest, MapsBothWaysAndWritesInOrder) {
  const TempDir dir;
  SymbolTable table = SymbolTable::Read(dir.Write("words", "b\t7\r\n<eps> 0\n"));
  EXPECT_EQ(table.Find("b"), 7);
  EXPECT_EQ(table.Add("c"), 8);
  EXPECT_EQ(table.Add("b"), 7);
  EXPECT_EQ(table.size(), 3);
  EXPECT_TRUE(FailsWith([&] { table.Symbol(3); }, {"words", "id 3"}));
  table.Write(dir.Path("out"));
  EXPECT_EQ(dir.Read("out"), "<eps> 0\nb 7\nc 8\n");
  for (const char* text : {"a 1\na 2\n", "a 1\nb 1\n", "a 1\nb\n", "a 1\nb -1\n"}) {
    EXPECT_TRUE(FailsWith([&] { SymbolTable::Read(dir.Write("bad", text)); }, {"bad:2"}));
  }
}

}  // namespace
}  // namespace hearken
