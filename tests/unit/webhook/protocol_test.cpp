#include "support/random.hpp"
#include "webhook/conversion.hpp"
#include "webhook/review.hpp"

#include <davit/testing/checks.hpp>
#include <davit/text.hpp>

namespace davit::webhook {
namespace {

using test::includes;
using test::yaml;
using testing::HasSubstr;

constexpr std::string_view review_text =
    R"({"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{"uid":"u","operation":"DELETE",)"
    R"("namespace":"n","subResource":"status","dryRun":true,"object":null,"oldObject":{"a": [1]}}})";

std::string batch(std::string_view objects, std::string_view version = "v1") {
  return concat(R"({"kind":"ConversionReview","apiVersion":"apiextensions.k8s.io/)", version,
                R"(","request":{"uid":"u","desiredAPIVersion":"g/v2","objects":)", yaml(objects).dump(),
                "}}");
}

std::string upgrade(const Conversion& conversion) {
  Json object = Json::parse(conversion.object);
  if (object["metadata"]["name"] == "bad") throw Error(Code::Failed, "it is bad");
  if (object["metadata"]["name"] == "lazy") return object.dump();
  return object.set("from", conversion.api_version).set("apiVersion", conversion.desired_api_version).dump();
}

TEST(Review, GivesTheObjectsExactlyAsReceived) {
  EXPECT_THAT(Review::read(review_text),
              testing::FieldsAre("u", "DELETE", "n", "", "status", true, testing::_, "", R"({"a": [1]})"));
}

TEST(Review, ADenialIsForbiddenByDefaultAndHasNoPatch) {
  EXPECT_EQ(Json::parse(write_review(
                "u", {.allowed = false, .code = 200, .message = "no", .patch = "[{}]"}))["response"],
            yaml("{uid: u, allowed: false, status: {code: 403, message: 'no'}}"));
}

TEST(Review, CutsWarningsSinglyAndInAll) {
  const Json answer = Json::parse(write_review("u", {.warnings = std::vector(20, std::string(300, 'x'))}));
  EXPECT_EQ(answer["response"]["warnings"], Json::array(Json::Array(16, std::string(256, 'x'))));
}

TEST(Conversion, KeepsTheNumberAndOrderOfAMixedBatchInEitherProtocolVersion) {
  for (const std::string_view version : {"v1", "v1beta1"}) {
    const Json answer = Json::parse(answer_conversion(
        batch("[{apiVersion: g/v1}, {apiVersion: g/v2}, {apiVersion: g/v3}]", version), upgrade));
    EXPECT_EQ(answer["apiVersion"], concat("apiextensions.k8s.io/", version));
    EXPECT_EQ(answer["response"], yaml(R"(
      uid: u
      result: {status: Success}
      convertedObjects: [{apiVersion: g/v2, from: g/v1}, {apiVersion: g/v2}, {apiVersion: g/v2, from: g/v3}])"));
  }
}

TEST(Conversion, OneObjectFailsTheWholeBatchAndIsNamed) {
  for (const std::string_view name : {"bad", "lazy"}) {
    const std::string objects =
        concat("[{apiVersion: g/v1}, {apiVersion: g/v1, kind: K, metadata: {name: ", name, "}}]");
    const Json response = Json::parse(answer_conversion(batch(objects), upgrade))["response"];
    EXPECT_THAT(response, includes(yaml("{uid: u, result: {status: Failure}, convertedObjects: null}")));
    EXPECT_THAT(std::string(response["result"]["message"].as_string()), HasSubstr(concat("K ", quote(name))));
  }
}

TEST(Protocols, AnswerAnyDamagedRequestInAWellFormedWay) {
  test::Random random;
  const std::string conversion = batch("[{apiVersion: g/v1, spec: [1, {}]}]");
  for (int i = 0; i < 300; ++i) {
    EXPECT_EQ(Json::parse(answer_conversion(random.damage(conversion), upgrade))["kind"], "ConversionReview");
    const std::string damaged = random.damage(std::string(review_text));
    EXPECT_EQ(Json::parse(write_review(guess_uid(damaged), {}))["kind"], "AdmissionReview");
    try {
      const Review review = Review::read(damaged);
      EXPECT_EQ(Json::parse(review.request)["uid"], review.uid);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), Code::Invalid);
    }
  }
}

}  // namespace
}  // namespace davit::webhook
