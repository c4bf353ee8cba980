// The bytes are those of Python's codecs.
#include "helpers.hpp"
#include "oribi/detail/text_files.hpp"

namespace oribi::testing {
namespace {

struct EncodedText {
  std::string encoding;
  std::string bytes;
  std::string text;
};

TEST_CASE("a text in another script is refused until its encoding is named") {
  for (const EncodedText& sample : std::vector<EncodedText>{
           {"Shift_JIS", "\202\306\202\304\202\340\227\307\202\242\211f\211\346\207@", "とても良い映画①"},
           {"shift-jis", "\203e\203X\203g", "テスト"},
           {"euc_jp", "\316\311\244\244\261\307\262\350\244\307\244\271", "良い映画です"},
           {"gbk", "\325\342\262\277\265\347\323\260\272\334\272\303", "这部电影很好"},
           {"big5", "\263o\263\241\271q\274v\253\334\246n", "這部電影很好"},
           {"euc-kr", "\301\301\300\272 \277\265\310\255", "좋은 영화"},
           {"windows-1251", "\365\356\360\356\370\350\351 \364\350\353\374\354", "хороший фильм"},
           {"cp1253", "\352\341\353\336 \364\341\351\355\337\341", "καλή ταινία"},
           {"tis-620", "\313\271\321\247\264\325\301\322\241", "หนังดีมาก"},
       }) {
    INFO(sample.text);
    const std::string file = "id,text\r\n1," + sample.bytes;
    check_error([&] { detail::decode_data_text(file, ""); }, {"UTF-8", "set encoding"});
    CHECK(detail::decode_data_text(file, sample.encoding).text == "id,text\n1," + sample.text);
  }
  // In a comment of a settings file, it does no harm.
  CHECK(detail::decode_text("a = 1 # \x83\x81\x83\x82").text.starts_with("a = 1 # "));
}

TEST_CASE("Western texts in Windows-1252 need no name") {
  for (const EncodedText& sample : std::vector<EncodedText>{
           {"latin1", "Gr\366\337e, s\374\337, \304\326\334\344\366\374\337", "Größe, süß, ÄÖÜäöüß"},
           {"cp1252", "\253 \300 l\222\351t\351\205 \273 co\373te \065 \200", "« À l’été… » coûte 5 €"},
           {"windows-1252", "\223\241\311l est\341\205\224 \277Qu\351\077", "“¡Él está…” ¿Qué?"},
           {"latin-1", "a\347\365es, n\343o \351", "ações, não é"},
           {"cp1252", "p\344\344tt\344\344, \376a\360 er \376\372", "päättää, það er þú"},
           {"cp1252", "\261\065 \260C, \063 m\262, \247\064, \275 \226 \200\200\200", "±5 °C, 3 m², §4, ½ – €€€"},
       }) {
    const detail::DecodedText decoded = detail::decode_data_text(sample.bytes, "");
    CHECK(decoded.text == sample.text);
    CHECK(decoded.was_windows_1252);
    CHECK(detail::decode_data_text(sample.bytes, sample.encoding).text == sample.text);
  }
}

TEST_CASE("a byte order mark comes before a named encoding, and faults have their line") {
  CHECK(detail::decode_text("\xEF\xBB\xBF\xC3\xA9", "gbk").text == "\u00E9");
  CHECK(detail::decode_text({"\xE9\0", 2}, "utf-16").text == "\u00E9");
  CHECK(detail::decode_text(std::string(5000, '\xE9')).text.size() == 10000);
  check_error([] { detail::decode_text("a\n\x83", "shift_jis"); }, {"shift_jis", "line 2"});
  check_error([] { detail::decode_text("a\n\xE9", "utf-8"); }, {"utf-8", "line 2"});
  check_error([] { detail::decode_text({"\xFF\xFE\n\0\0\xD8x\0", 8}); }, {"UTF-16", "line 2"});
  check_error([] { detail::decode_text("a", "klingon"); }, {"no encoding \"klingon\""});
  check_error([] { detail::decode_text("a", "cp932//IGNORE"); }, {"no encoding"});
}

}  // namespace
}  // namespace oribi::testing
