// The parts of reading a camera that need none. Nothing connects to these addresses.
#include <gtest/gtest.h>

#include <random>

#include "io/read/address.hpp"
#include "io/read/jpeg_cutter.hpp"

namespace rpca::test {
namespace {

using namespace std::string_literals;

std::string url_of(std::string_view text) { return io::parse_address(text, "", "UNSET", "stored").url; }

TEST(Address, AnAtSignInAQueryOrAPathNeverNamesTheHost) {
  EXPECT_EQ(url_of("http://me:x@cam/v?mail=a@b.example"), "http://me:x@cam/v?mail=a@b.example");
  EXPECT_EQ(url_of("http://me@cam:80/v?mail=a@b.example/c"), "http://me:stored@cam:80/v?mail=a@b.example/c");
  EXPECT_EQ(url_of("http://cam:80/v?user=a@b.example&pwd={password}"), "http://cam:80/v?user=a@b.example&pwd=stored");
  EXPECT_EQ(url_of("rtsp://me:a/b?c==@cam/v"), "rtsp://me:a%2Fb%3Fc%3D%3D@cam/v");
  EXPECT_EQ(url_of("rtsp://me@home.example:x@cam/v"), "rtsp://me%40home.example:x@cam/v");
  EXPECT_EQ(url_of("rtsp://me:{password}@[::1]:554"), "rtsp://me:stored@[::1]:554");
  for (const char* doubtful :
       {"http://me:s3cr@cam/a@2x.jpg", "rtsp://me:s3cr@t/s3cr@cam/v", "rtsp://me:12/s3cr@cam", "rtsp://me:s3cr"}) {
    try {
      ADD_FAILURE() << url_of(doubtful);
    } catch (const std::runtime_error& error) {
      EXPECT_EQ(std::string{error.what()}.find("s3cr"), std::string::npos) << error.what();
    }
  }
}

TEST(Address, AnyPasswordReachesItsHostOrNone) {
  std::mt19937 random{1};
  constexpr std::string_view kLetters = "ab12@:/?#&% ";
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string password(1 + random() % 8, ' ');
    for (char& c : password) c = kLetters[random() % kLetters.size()];
    try {
      EXPECT_EQ(io::parse_address("rtsp://me:" + password + "@cam/v", "").name, "rtsp://cam/v") << password;
      ++accepted;
    } catch (const std::runtime_error&) {
      EXPECT_NE(password.find_first_of("/?"), std::string::npos) << password;
    }
  }
  EXPECT_GT(accepted, 4000);
}

TEST(Address, PasswordsAreHiddenInAnyText) {
  for (const auto& [text, hidden] :
       {std::pair{"cannot read 'rtsp://me:p@ss/w rd@cam/1': no", "cannot read 'rtsp://me:***@cam/1': no"},
        {"'me:x@cam/1' and 'rtsp:/me:x@cam'", "'me:***@cam/1' and 'rtsp:***@cam'"},
        {"'me:x y@cam/1'", "'me:***@cam/1'"},
        {"cam/v?user=me&PWD=x&y", "cam/v?user=me&PWD=***"},
        {"--password=x is wrong", "--password=*** is wrong"}}) {
    EXPECT_EQ(io::hide_passwords(text), hidden);
  }
  for (const char* harmless :
       {"http://cam:8080/a.mp4", "cannot read 'http://cam:80/a': write '@' as %40", "at 12:30 in a@2x.png"}) {
    EXPECT_EQ(io::hide_passwords(harmless), harmless);
  }
}

TEST(JpegCutter, GivesEachWholePictureAtItsLastByteHoweverTheBytesCome) {
  const std::string thumbnail = "\xff\xe1\0\x09\xff\xd8\xff\xff\xff\xff\xd9"s;
  const std::string picture = "\xff\xd8"s + thumbnail + "\xff\xda\0\3\1"s + "a\xff\0z\xff\xd0z\xff\xff\xd9"s;
  const std::string header = "\r\n--frame\r\nContent-Length: 3\r\n\r\n";
  const std::string stream = header + picture + picture + header + picture.substr(0, 21) + header + picture;
  std::mt19937 random{1};
  for (int trial = 0; trial < 200; ++trial) {
    io::JpegCutter cutter;
    std::vector<std::string> pictures;
    for (std::size_t at = 0, count = 0; at < stream.size(); at += count) {
      count = 1 + random() % (1 + trial);
      cutter.add(stream.substr(at, count));
      while (const auto found = cutter.next()) pictures.push_back(*found);
    }
    ASSERT_EQ(pictures, std::vector<std::string>(3, picture));
  }
}

}  // namespace
}  // namespace rpca::test
