#include "table/table.h"

#include <cmath>

#include "io/files.h"
#include "support/test-support.h"
#include "table/compressed-matrix.h"

namespace hearken {
namespace {

using namespace std::string_literals;
using Ints = std::vector<int32_t>;
using Words = std::vector<std::string>;
template <typename T>
using Table = std::vector<std::pair<std::string, T>>;

template <typename T>
Table<T> ReadTable(const std::string& rspecifier) {
  Table<T> table;
  for (auto& [key, value] : TableReader<T>(rspecifier)) table.emplace_back(key, std::move(value));
  return table;
}

template <typename T>
void WriteTable(const std::string& wspecifier, const Table<T>& table) {
  TableWriter<T> writer(wspecifier);
  for (const auto& [key, value] : table) writer.Write(key, value);
  writer.Close();
}

class TableTest : public testing::Test {
 protected:
  // A specifier for a file with these bytes.
  std::string Given(std::string_view options, std::string_view bytes) {
    return fmt::format("{}:{}", options, dir.Write("in", bytes));
  }

  template <typename T>
  std::string Stored(std::string_view options, const Table<T>& table) {
    WriteTable(fmt::format("{}:{}", options, ark), table);
    return dir.Read("t.ark");
  }

  template <typename T>
  void ExpectRoundTrips(const Table<T>& table) {
    for (const char* mode : {"b", "t,f"}) {
      WriteTable(fmt::format("ark,scp,{}:{},{}", mode, ark, scp), table);
      for (const std::string& in : {"ark:" + ark, "scp:" + scp, "ark,bg:" + ark, "scp,bg:" + scp}) {
        EXPECT_TRUE(ReadTable<T>(in) == table) << mode << ' ' << in;
        RandomAccessTableReader<T> lookup(in);
        for (auto entry = table.rbegin(); entry != table.rend(); ++entry) {
          const T* value = lookup.Find(entry->first);
          EXPECT_TRUE(value != nullptr && *value == entry->second) << mode << ' ' << in;
        }
        EXPECT_EQ(lookup.Find("absent"), nullptr);
        lookup.Close();
      }
    }
  }

  template <typename T = Matrix>
  testing::AssertionResult ReadFails(const std::string& rspecifier,
                                     std::initializer_list<std::string_view> parts) {
    return FailsWith([&] { ReadTable<T>(rspecifier); }, parts);
  }

  TempDir dir;
  const std::string ark = dir.Path("t.ark");
  const std::string scp = dir.Path("t.scp");
  const Matrix small{3, 2, {1, 2, 3, 4, 5, 6}};
};

TEST_F(TableTest, EveryTypeSurvivesEveryForm) {
  Matrix large = RandomMatrix(900, 40, 1, 1000);
  for (float& value : large.values()) value = std::round(value) / 8;  // Exact in 7 digits.
  ExpectRoundTrips<Matrix>({{"b", large}, {"a", {}}, {"я", small}});
  ExpectRoundTrips<DoubleMatrix>({{"a", {1, 2, {0.1, 1e-200}}}});
  ExpectRoundTrips<std::vector<float>>({{"a", {1.5, -INFINITY}}, {"b", {}}});
  ExpectRoundTrips<Ints>({{"a", {}}, {"b", {10, -1, 70000}}, {"c", {}}});
  ExpectRoundTrips<int32_t>({{"a", 32}, {"b", -1}});
  ExpectRoundTrips<float>({{"a", 0.25}});
  ExpectRoundTrips<std::string>({{"a", "speaker"}, {"b", "R"}});
  ExpectRoundTrips<Words>({{"a", {}}, {"b", {"one", "два"}}});
}

TEST_F(TableTest, WritesKaldisBytes) {
  const Table<Matrix> one{{"u", {1, 1, {0.5}}}};
  EXPECT_EQ(Stored("ark", one), "u \0BFM \4\1\0\0\0\4\1\0\0\0\0\0\0\x3F"s);
  EXPECT_EQ(Stored("ark,t", one), "u  [\n  0.5 ]\n");
  EXPECT_EQ(Stored<Ints>("ark", {{"u", {7}}}), "u \0B\4\1\0\0\0\4\7\0\0\0"s);
  EXPECT_EQ(Stored<Ints>("ark,t", {{"u", {7}}}), "u 7 \n");
}

TEST_F(TableTest, TextAndBinaryMayMix) {
  const std::string bytes = Stored<Matrix>("ark", {{"a", small}}) + "b\t[1 2;+3 4e0\r\n5 6]";
  EXPECT_TRUE(
      (ReadTable<Matrix>(Given("ark", bytes)) == Table<Matrix>{{"a", small}, {"b", small}}));
}

TEST_F(TableTest, TypedArchivesSurviveTheirEditors) {
  const Table<Words> expected{{"a", {"x", "y"}}, {"b", {}}, {"c", {}}};
  std::string utf16 = "\xFF\xFE";
  for (const char c : "a x y\r\nb\r\nc\r\n"s) utf16 += {c, '\0'};
  for (const std::string& bytes : {"\xEF\xBB\xBF"
                                   "a\tx  y \r\n\r\nb\r\n  c"s,
                                   "a x y\rb \rc\r"s, utf16}) {
    EXPECT_EQ(ReadTable<Words>(Given("ark", bytes)), expected);
  }
}

TEST_F(TableTest, ErrorsNameTheFileTheLineAndTheKey) {
  EXPECT_TRUE(ReadFails<Words>(Given("ark", "a x\n\nb caf\xE9\n"), {"in:3: utterance b", "iconv"}));
  EXPECT_TRUE(ReadFails<Ints>(Given("ark", "a 1\nb 2 x\n"), {"in:2: utterance b", "'x'"}));
  EXPECT_TRUE(ReadFails<std::string>(Given("ark", "a two words\n"), {"in:1", "two words"}));
  EXPECT_TRUE(ReadFails(Given("ark", "u [ 1 2\n 3 ]"), {"utterance u", "row 2", "1 values"}));
  EXPECT_TRUE(ReadFails(Given("ark", "u f.ark:3\n"), {"utterance u", "f.ark:3", "scp:"}));
  EXPECT_TRUE(ReadFails(Given("scp", "\nu absent.ark:3\n"), {"in:2: utterance u", "absent.ark"}));
  EXPECT_TRUE(ReadFails(Given("scp", "u\n"), {"in:1", "'u'"}));
  EXPECT_TRUE(ReadFails(Given("ark", Stored<Ints>("ark", {{"u", {1}}})), {"u", "whole numbers"}));
  TableReader<Ints> reader(Given("ark", "a 1\n\nb 2\n"));
  reader.Next();
  reader.Next();
  EXPECT_EQ(reader.Where(), dir.Path("in") + ":3: utterance b");
}

TEST_F(TableTest, TheWrongKindOfTableSaysWhichToName) {
  for (const char* line : {"u a.wav\n", "u sox a.flac -t wav - |\r\n", "u /x/feats.ark:3\n"}) {
    EXPECT_TRUE(ReadFails(Given("ark", line), {"in:1", "read it with scp:"})) << line;
    EXPECT_TRUE(ReadFails<Ints>(Given("ark", line), {"in:1", "read it with scp:"})) << line;
  }
  EXPECT_TRUE(ReadFails<Ints>(Given("ark", "u 1.5\n"), {"a whole number"}));
  for (const char* mode : {"ark,b", "ark,t"}) {
    Stored<Matrix>(mode, {{"u", small}});
    EXPECT_TRUE(ReadFails("scp:" + ark, {"t.ark", "read it with ark:"})) << mode;
    Stored<Ints>(mode, {{"u", {1, 2}}});
    EXPECT_TRUE(FailsWith([&] { RandomAccessTableReader<Ints>("scp:" + ark); }, {"with ark:"}));
  }
}

TEST_F(TableTest, AnArchiveCutInsideAnEntryIsAnError) {
  const auto expect_errors = [&]<typename T>(const std::string& entry, const T&) {
    for (size_t size = 1; size < entry.size(); ++size) {
      const std::string cut = "first" + entry + entry.substr(0, size);
      EXPECT_TRUE(ReadFails<T>(Given("ark", cut), {dir.Path("in")})) << size;
    }
  };
  expect_errors(Stored<Matrix>("ark", {{"key", small}}), small);
  expect_errors(Stored<Ints>("ark", {{"key", {1, 2}}}), Ints());
  expect_errors(Stored<CompressedMatrix>("ark", {{"key", CompressedMatrix(small, 2)}}), small);
  expect_errors("key [ 1 2\n 3 4 ]", small);
}

TEST_F(TableTest, AHeadersClaimIsNotAllocated) {
  const std::string huge = "\0\0\0\2"s;
  const std::string wide = "\x3F\0\0\0"s;
  EXPECT_TRUE(ReadFails(Given("ark", "u \0BFM \4"s + huge + "\4" + wide), {"cut short"}));
  EXPECT_TRUE(ReadFails(Given("ark", "u \0BCM 12345678"s + huge + wide), {"cut short"}));
  EXPECT_TRUE(ReadFails(Given("ark", "u \0BFM \4"s + huge + "\4" + huge), {"the limits are"}));
  EXPECT_TRUE(ReadFails<Ints>(Given("ark", "u \0B\4"s + huge), {"cut short"}));
  EXPECT_TRUE(ReadFails(Given("ark", "u \0BFM \4\xFF\xFF\xFF\xFF"s), {"-1"}));
}

TEST_F(TableTest, ADuplicateKeyIsAnErrorHoweverFarApart) {
  std::string lines;
  for (int i = 0; i < 3000; ++i) lines += fmt::format("k{} /dev/null\n", i);
  lines += "k7 /dev/null\n";
  for (const char* options : {"ark", "ark,p", "ark,bg", "scp"}) {
    EXPECT_TRUE(ReadFails<Words>(Given(options, lines), {"in:3001", "k7", "duplicate"}));
    const auto look_up = [&] {
      RandomAccessTableReader<Words> lookup(Given(options, lines));
      lookup.Find("k0");
      lookup.Close();
    };
    EXPECT_TRUE(FailsWith(look_up, {"in:3001", "k7", "duplicate"}));
  }
  // Reading in order takes no notice of the s option.
  EXPECT_TRUE(ReadFails<Words>(Given("ark,s,cs", "b\na\nb\n"), {"utterance b", "duplicate"}));
}

TEST_F(TableTest, RangesIncludeBothEnds) {
  Stored<Matrix>("ark", {{"u", small}});
  const auto range = [&](const char* text) {
    return Given("scp", fmt::format("r {}:2[{}]", ark, text));
  };
  EXPECT_EQ(ReadTable<Matrix>(range("1:2"))[0].second, Matrix(2, 2, {3, 4, 5, 6}));
  EXPECT_EQ(ReadTable<Matrix>(range(":,1:1"))[0].second, Matrix(3, 1, {2, 4, 6}));
  EXPECT_EQ(ReadTable<Matrix>(range("2:5,0:0"))[0].second, Matrix(1, 1, {5}));
  EXPECT_TRUE(ReadFails(range("2:6"), {"utterance r", "2:6", "3 rows"}));
  EXPECT_TRUE(ReadFails(range("3:3"), {"3 rows"}));
  EXPECT_TRUE(ReadFails(range("0:1,0:2"), {"2 columns"}));
  EXPECT_TRUE(ReadFails(range("2:1"), {"not a range"}));
}

TEST_F(TableTest, PermissiveSkipsWithAWarning) {
  testing::internal::CaptureStderr();
  const std::string script = Given("scp,p", "a echo 1; false |\nb echo 2 |\n");
  EXPECT_EQ(ReadTable<Ints>(script), (Table<Ints>{{"b", {2}}}));
  EXPECT_EQ(RandomAccessTableReader<Ints>(script).Find("a"), nullptr);
  EXPECT_EQ(ReadTable<Matrix>(Given("ark,p", "a [ 1 ]\ncut [ 1")).size(), 1U);
  const std::string log = testing::internal::GetCapturedStderr();
  for (const char* part : {"in:1: utterance a", "skipped 1", "utterance cut"}) {
    EXPECT_NE(log.find(part), std::string::npos) << log;
  }
  EXPECT_TRUE(ReadFails(Given("ark,p,np", "cut [ 1"), {"cut short"}));
}

TEST_F(TableTest, PromisesOfOrderAreUsedAndChecked) {
  RandomAccessTableReader<int32_t> sorted(Given("ark,s,cs", "a 1\nc 3\nd 4\nb 2\n"));
  EXPECT_EQ(sorted.Find("b"), nullptr);
  EXPECT_EQ(*sorted.Find("c"), 3);
  EXPECT_EQ(*sorted.Find("c"), 3);
  EXPECT_TRUE(FailsWith([&] { sorted.Find("a"); }, {"a is looked up after c", "cs option"}));
  EXPECT_TRUE(FailsWith([&] { sorted.Close(); }, {"utterance b", "s option"}));
  RandomAccessTableReader<int32_t> once(Given("ark,o", "a 1\nb 2\n"));
  EXPECT_EQ(*once.Find("b"), 2);
  EXPECT_EQ(*once.Find("a"), 1);
  EXPECT_TRUE(FailsWith([&] { once.Find("b"); }, {"o option"}));
}

TEST_F(TableTest, ABackgroundReaderCanBeAbandonedWhileItWaits) {
  TableReader<int32_t> reader("ark,bg:echo first 1; sleep 1000 |");
  EXPECT_EQ(reader.Next()->value, 1);
}

TEST_F(TableTest, AScriptSaysWhereToWrite) {
  const std::string lines = fmt::format("a {}\nb | cat >{}\n", dir.Path("a"), dir.Path("b"));
  const Table<Ints> table{{"b", {2}}, {"a", {1}}, {"c", {3}}};
  EXPECT_TRUE(FailsWith([&] { WriteTable(Given("scp", lines), table); }, {"no file for c"}));
  WriteTable(Given("scp,t,p", lines), table);
  EXPECT_EQ(dir.Read("a") + dir.Read("b"), "1 \n2 \n");
}

TEST_F(TableTest, AnUnclosedWriterLeavesNothing) {
  TableWriter<Matrix>(fmt::format("ark,scp,f:{},{}", ark, scp)).Write("u", small);
  EXPECT_TRUE(ListDirectory(dir.path()).empty());
  EXPECT_FALSE(TableWriter<Matrix>("").is_open());
  EXPECT_TRUE(FailsWith([&] { TableWriter<Matrix>("ark:" + ark).Write("a b", small); }, {"a b"}));
}

TEST_F(TableTest, BadSpecifiersSayWhatToWrite) {
  EXPECT_TRUE(ReadFails("feats.scp", {"scp:feats.scp"}));
  EXPECT_TRUE(ReadFails("ark,x:f", {"'x'"}));
  EXPECT_TRUE(ReadFails("ark,scp:a,b", {"not both"}));
  for (const char* text :
       {"scp,ark:a,b", "ark,scp:a", "ark,scp:-,b", "ark,scp:a.gz,b", "ark,s:a"}) {
    EXPECT_THROW(TableWriter<Matrix>{text}, UsageError) << text;
  }
}

TEST_F(TableTest, CompressionKeepsValuesWithinHalfAStep) {
  const Matrix source = RandomMatrix(200, 7, 3, 10);
  for (const auto& [method, error] :
       {std::pair{1, 0.06}, {2, 0.06}, {3, 2e-4}, {4, 0.51}, {5, 0.04}}) {
    Stored<CompressedMatrix>("ark", {{"e", {}}, {"u", CompressedMatrix(source, method)}});
    const Table<Matrix> table = ReadTable<Matrix>("ark:" + ark);
    EXPECT_TRUE(table.at(0).second.empty());
    EXPECT_TRUE(MatricesNear(table.at(1).second, source, error)) << method;
  }
  const Matrix constant(9, 1, std::vector<float>(9, -3));
  EXPECT_EQ(CompressedMatrix(constant).Decompress(), constant);
  EXPECT_TRUE(FailsWith([] { CompressedMatrix(Matrix(1, 2, {0, NAN})); }, {"NaN"}));
  EXPECT_TRUE(FailsWith([&] { CompressedMatrix(small, 8); }, {"1 to 7"}));
}

TEST_F(TableTest, ReadsPastKaldisOverlongEmptyCompressedMatrix) {
  const std::string bytes = "a \0BCM "s + std::string(20, '\0') + "b [ 1 ]";
  EXPECT_TRUE(
      (ReadTable<Matrix>(Given("ark", bytes)) == Table<Matrix>{{"a", {}}, {"b", {1, 1, {1}}}}));
}

TEST_F(TableTest, DoublesAndCompressionMatchKaldisFiles) {
  REQUIRE_REFERENCE_DATA();
  const auto path = [](const std::string& name) { return ReferencePath("cases/archives/" + name); };
  const auto doubles = ReadTable<DoubleMatrix>("ark:" + path("source/doubles.txt"));
  EXPECT_TRUE(ReadTable<DoubleMatrix>("ark:" + path("dm.ark")) == doubles);
  EXPECT_TRUE(FileHolds(path("dm.ark"), Stored("ark", doubles)));
  EXPECT_TRUE(FileHolds(path("dm.txt"), Stored("ark,t", doubles)));
  EXPECT_EQ(ReadTable<Matrix>("ark:" + path("dm.ark"))[0].second(0, 0), 0.1F);
  for (const auto& [name, method] :
       {std::pair{"cm_auto.ark", 1}, {"cm.ark", 2}, {"cm2.ark", 3}, {"cm3.ark", 5}}) {
    Table<CompressedMatrix> table;
    for (const auto& [key, matrix] : ReadTable<Matrix>("ark:" + path("fm.ark"))) {
      table.emplace_back(key, CompressedMatrix(matrix, method));
    }
    EXPECT_TRUE(FileHolds(path(name), Stored("ark", table))) << name;
  }
}

}  // namespace
}  // namespace hearken
