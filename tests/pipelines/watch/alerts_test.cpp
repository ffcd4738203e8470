// --on-event and --mqtt, with files for input. unattended_test.cpp has them with cameras.

#include <csignal>
#include <future>
#include <map>

#include "broker.hpp"
#include "commands/common/outbox.hpp"

namespace rpca::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAwkwardName = R"(a"; touch owned; $(touch owned) `touch owned` '/+#<é>)";

class Alerts : public WatchFile {
 protected:
  // The best frame is a later one, with both visitors.
  Alerts() { make_video(9, {5, 6}); }

  [[nodiscard]] std::string in_folder(const std::string& command) const {
    return "cd " + folder.string() + "; " + command;
  }

  TestBroker broker{folder};
};

TEST_F(Alerts, TheHookGetsEveryEventInOrderAndAsData) {
  const std::string hook = in_folder(R"(cat >> heard; echo chatter; env > "$RPCA_EVENT.env"
                                        [ -z "$RPCA_SNAPSHOT" ] || cp "$RPCA_SNAPSHOT" "$RPCA_EVENT.jpg")");
  ASSERT_EQ(watch({"--record", clips, "--name", kAwkwardName, "--on-event", hook}), 0) << err;
  EXPECT_EQ(contents(folder / "heard"), out);
  EXPECT_EQ(occurrences(err, "chatter"), occurrences(out, "\n"));
  EXPECT_EQ(occurrences(err, "warning"), 0) << err;
  EXPECT_FALSE(fs::exists(folder / "owned"));
  for (const Json& event : events_in(out)) EXPECT_EQ(event.at("name"), kAwkwardName);

  const std::string variables = contents(folder / "motion-start.env");
  EXPECT_EQ(occurrences(variables, std::string{"RPCA_NAME="} + kAwkwardName + '\n'), 1);
  EXPECT_EQ(occurrences(variables, "RPCA_RECORDING=" + recordings().at(0).string() + '\n'), 1);
  EXPECT_EQ(occurrences(variables, "s3cret"), 0);
  EXPECT_TRUE(contents(folder / "motion-start.jpg").ends_with("\xff\xd9"));
}

TEST_F(Alerts, AHookThatFailsIsNamedOnceAndNotQuoted) {
  ASSERT_EQ(watch({"--on-event", "token=s3cret; exit 3"}), 0);
  EXPECT_EQ(err, "rpca: warning: the --on-event command exited with 3 on motion-start\n");
}

TEST_F(Alerts, HomeAssistantIsToldOfTopicsThatThenCarryEventsAndSnapshots) {
  broker.start();
  ASSERT_EQ(watch({"--mqtt", broker.address() + "/home/cameras/", "--name", "Front door", "--record", clips}), 0);
  EXPECT_EQ(err, "");
  const std::string base = "home/cameras/Front_door/";
  ASSERT_TRUE(broker.says(base + "availability", "online\noffline\n"));
  EXPECT_EQ(broker.said(base + "event"), out);
  EXPECT_EQ(broker.said(base + "motion"), "OFF\nON\nOFF\n");
  const std::vector<TestBroker::Message> snapshots = broker.heard(base + "snapshot");
  ASSERT_EQ(snapshots.size(), 2);
  EXPECT_NE(snapshots[0].payload, snapshots[1].payload);
  EXPECT_EQ(snapshots[1].payload, contents(clips / "Front_door-00h00m05s.jpg"));
  EXPECT_LE(snapshots[0].time, broker.heard(base + "event").at(0).time);

  std::map<std::string, Json> entities;
  for (const TestBroker::Message& message : broker.heard("homeassistant/")) {
    const Json config = Json::parse(message.payload);
    EXPECT_EQ(config.at("device").at("name"), "Front door");
    EXPECT_EQ(occurrences(message.payload, base + "availability"), 1);
    entities[fs::path{message.topic}.parent_path().filename()] = config;
  }
  EXPECT_EQ(entities.at("motion").at("state_topic"), base + "motion");
  EXPECT_EQ(entities.at("camera").at("state_topic"), base + "camera");
  EXPECT_EQ(entities.at("snapshot").at("image_topic"), base + "snapshot");
  EXPECT_EQ(entities.at("event").at("state_topic"), base + "event");
  const Json kinds = entities.at("event").at("event_types");
  for (const Json& event : events_in(out)) EXPECT_EQ(std::ranges::count(kinds, event.at("event")), 1);
  // All but the events stay on the broker, for a Home Assistant that starts later.
  EXPECT_EQ(occurrences(broker.server->err(), "Received PUBLISH from home"),
            occurrences(broker.server->err(), ", q1, r1, ") + occurrences(out, "\n"));
}

TEST_F(Alerts, AnyNameGivesOneLevelOfATopicAndNoFolderIsNeeded) {
  broker.start();
  ASSERT_EQ(watch({"--mqtt", broker.address(), "--name", kAwkwardName}), 0);
  ASSERT_EQ(watch({"--mqtt", broker.address()}), 0);
  ASSERT_TRUE(broker.says("rpca/", "offline", 2));
  EXPECT_EQ(occurrences(broker.said("rpca/"), "\xff\xd8\xff"), 4);
  for (const TestBroker::Message& message : broker.heard("rpca/")) EXPECT_EQ(occurrences(message.topic, "/"), 2);
}

TEST_F(Alerts, TheBrokersPasswordIsUsedAndNeverShown) {
  shell("mosquitto_passwd -b -c logins me 'p@ss#w0rd'; printf 'p@ss#w0rd\\r\\n' > secret");
  broker.start("password_file " + (folder / "logins").string(), {"-u", "me", "-P", "p@ss#w0rd"});
  EXPECT_EQ(watch({"--mqtt", broker.address("mqtt://me:p%40ss#w0rd@")}), 0);
  EXPECT_EQ(err, "");
  EXPECT_EQ(watch({"--mqtt", broker.address("mqtt://me@"), "--mqtt-password-file", folder / "secret"}), 0);
  EXPECT_EQ(err, "");
  EXPECT_TRUE(broker.says("rpca/", "motion-end", 2));

  EXPECT_EQ(watch({"--mqtt", broker.address("mqtt://me:wr0ng@")}), 0);
  EXPECT_EQ(occurrences(err, "refused the user name or the password"), 1) << err;
  EXPECT_EQ(occurrences(out + err, "wr0ng"), 0) << err;
  for (const char* start : {"me:wr0ng@", "mqtt:/me:wr0ng@", "ws://me:wr0ng@"}) {
    EXPECT_EQ(watch({"--mqtt", broker.address(start)}), 2);
    EXPECT_EQ(occurrences(err, "wr0ng"), 0) << err;
  }
  EXPECT_EQ(watch({"--mqtt", broker.address() + "/a/#"}), 2);
}

TEST_F(Alerts, TheBrokersCertificateIsChecked) {
  shell(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
      "-subj /CN=broker -addext subjectAltName=IP:127.0.0.1");
  const std::string certificate = folder / "cert.pem";
  broker.start("allow_anonymous true\ncertfile " + certificate + "\nkeyfile " + (folder / "key.pem").string(),
               {"--cafile", certificate});
  EXPECT_EQ(watch({"--mqtt", broker.address("mqtts://"), "--name", "wary"}), 0);
  EXPECT_EQ(occurrences(err, "TLS failed"), 1) << err;
  EXPECT_EQ(watch({"--mqtt", broker.address("mqtts://"), "--name", "told", "--mqtt-certificate", certificate}), 0);
  EXPECT_TRUE(broker.says("rpca/told/event", "motion-end")) << err;
  EXPECT_EQ(broker.said("rpca/wary"), "");
}

TEST(Outbox, AStuckReceiverMissesTheOldestMessagesAndHoldsUpNobody) {
  using Numbers = cli::Outbox<std::size_t>;
  std::promise<void> go;
  std::vector<std::size_t> received;
  Numbers outbox{"the test's receiver", cli::Backlog::kDropOldest, [&](Numbers::Queue& numbers) {
                   go.get_future().wait();
                   while (const auto number = numbers.take()) received.push_back(*number);
                 }};
  for (std::size_t number = 0; number < 3 * Numbers::kCapacity; ++number) outbox.post(number);
  go.set_value();
  ASSERT_TRUE(outbox.finish());
  EXPECT_EQ(received.size(), Numbers::kCapacity);
  EXPECT_EQ(received.front(), 2 * Numbers::kCapacity);
}

TEST(Outbox, ForAFileNoMessageIsLost) {
  using Numbers = cli::Outbox<std::size_t>;
  std::size_t next = 0;
  Numbers outbox{"the test's receiver", cli::Backlog::kWait, [&](Numbers::Queue& numbers) {
                   std::this_thread::sleep_for(std::chrono::milliseconds{100});
                   while (const auto number = numbers.take()) next += *number == next ? 1 : 0;
                 }};
  for (std::size_t number = 0; number < 3 * Numbers::kCapacity; ++number) outbox.post(number);
  ASSERT_TRUE(outbox.finish());
  EXPECT_EQ(next, 3 * Numbers::kCapacity);
}

}  // namespace
}  // namespace rpca::test
