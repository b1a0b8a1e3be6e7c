#include "webhook/router.hpp"

#include "net/route.hpp"
#include "os/threads.hpp"
#include "telemetry/log.hpp"
#include "telemetry/metrics.hpp"
#include "webhook/handler_slot.hpp"
#include "webhook/parse_budget.hpp"
#include "webhook/webhook_metrics.hpp"

#include <davit/error.hpp>
#include <davit/kind.hpp>
#include <davit/text.hpp>
#include <davit/time.hpp>

#include <prometheus/counter.h>

#include <algorithm>
#include <map>

namespace davit::webhook {
namespace {

using namespace std::chrono_literals;
using ReviewSlot = HandlerSlot<Router::Reviewer>;
using ConversionSlot = HandlerSlot<Router::Converter>;

// An AdmissionReview can hold two objects of 3 MiB, plus its own fields.
constexpr std::size_t max_review_bytes = std::size_t{7} << 20U;
// A ConversionReview can hold a whole list.
constexpr std::size_t max_conversion_bytes = std::size_t{64} << 20U;
constexpr os::ThreadPool::Limits pool_limits{.threads = 16, .idle_lifetime = 60s, .waiting_jobs = 1024};

net::ServerResponse json_response(std::string body) {
  return {.body = std::move(body), .content_type = "application/json"};
}

// The API server sends its timeout as a query parameter. The response must arrive before that, so 90% of it
// is allowed.
os::Duration time_to_answer(const net::ServerRequest& head, os::Duration declared) {
  os::Duration limit = declared;
  if (const std::string* timeout = head.parameter("timeout")) {
    try {
      limit = std::clamp<os::Duration>(parse_duration(*timeout), 100ms, 30s);
    } catch (const Error&) {
      limit = declared;
    }
  }
  return limit * 9 / 10;
}

/// The base class of the routes for admission requests and for conversions.
class Endpoint : public net::Route {
 public:
  /// `levels` says how the body will be parsed, for the parse budget. See `count_values`.
  Endpoint(std::shared_ptr<WebhookMetrics> metrics, os::ThreadPool& pool, ParseBudget& budget,
           std::size_t levels, Limits limits)
      : metrics_(std::move(metrics)), pool_(pool), budget_(budget), levels_(levels), limits_(limits) {}

  [[nodiscard]] const std::shared_ptr<WebhookMetrics>& metrics() const { return metrics_; }

  [[nodiscard]] Limits limits(const net::ServerRequest& head) const override {
    return {limits_.body_bytes, time_to_answer(head, limits_.time)};
  }

  [[nodiscard]] os::ThreadPool& pool() const override { return pool_; }

  net::ServerResponse answer(const net::ServerRequest& request, os::Instant deadline) override {
    const os::Cleanup timing = metrics_->time_request();
    if (request.method != "POST")
      return {.status = 405, .body = "only POST is served\n", .headers = {{"Allow", "POST"}}};
    if (!lower_case(net::find_header(request.headers, "Content-Type")).starts_with("application/json")) {
      return json_response(reject(request.body, 400, "expected the Content-Type application/json"));
    }
    os::Cleanup room;
    try {
      room = budget_.reserve(request.body, levels_, os::CancelScope({}, deadline));
    } catch (const Error& error) {
      return json_response(reject(request.body, error.code() == Code::Invalid ? 413 : 500, error.what()));
    }
    return json_response(respond(request.body, deadline));
  }

  net::ServerResponse error_response(const net::ServerRequest& request, RequestError error) override {
    if (error == RequestError::TooLarge) {
      return json_response(
          reject(request.body, 413, concat("the request is longer than ", limits_.body_bytes, " bytes")));
    }
    return json_response(reject(request.body, 500, "the plugin did not answer in time"));
  }

  void answered(int status) override { metrics_->answered(status); }

 private:
  virtual std::string respond(std::string_view body, os::Instant deadline) = 0;
  virtual std::string reject(std::string_view body, int code, std::string_view why) = 0;

  const std::shared_ptr<WebhookMetrics> metrics_;
  os::ThreadPool& pool_;
  ParseBudget& budget_;
  const std::size_t levels_;
  const Limits limits_;
};

class ReviewEndpoint final : public Endpoint {
 public:
  ReviewEndpoint(std::shared_ptr<WebhookMetrics> metrics, os::ThreadPool& pool, ParseBudget& budget,
                 const Webhook& webhook, std::shared_ptr<ReviewSlot> reviewer, prometheus::Counter& panics)
      : Endpoint(std::move(metrics), pool, budget, 0,
                 {max_review_bytes, std::chrono::seconds(webhook.settings["timeoutSeconds"].as_int(10))}),
        reviewer_(std::move(reviewer)),
        name_(webhook.name),
        mutating_(webhook.mutating),
        ignores_failure_(webhook.settings["failurePolicy"] == "Ignore"),
        panics_(panics) {}

  [[nodiscard]] const std::shared_ptr<ReviewSlot>& reviewer() const { return reviewer_; }

 private:
  std::string respond(std::string_view body, os::Instant deadline) override {
    Review review;
    try {
      review = Review::read(body);
    } catch (const Error& error) {
      return reject(body, 400, error.what());
    }
    try {
      Verdict verdict = (*reviewer_)(review, deadline);
      if (!mutating_) verdict.patch.clear();
      return write_review(review.uid, verdict);
    } catch (const std::exception& error) {
      panics_.Increment();
      return write_review(review.uid, failure(500, error.what()));
    }
  }

  std::string reject(std::string_view body, int code, std::string_view why) override {
    return write_review(guess_uid(body), failure(code, why));
  }

  // `failurePolicy: Ignore` covers only calls that fail, and a denial would reject the write whatever the
  // policy. So for such a webhook, a failure of the plugin allows the request with a warning.
  [[nodiscard]] Verdict failure(int code, std::string_view why) const {
    log::error("a webhook failed", {{"webhook", name_}, {"error", why}});
    if (code == 500 && ignores_failure_)
      return {.warnings = {concat("webhook ", name_, " was skipped: ", why)}};
    return {.allowed = false, .code = code, .message = std::string(why)};
  }

  const std::shared_ptr<ReviewSlot> reviewer_;
  const std::string name_;
  const bool mutating_;
  const bool ignores_failure_;
  prometheus::Counter& panics_;
};

class ConversionEndpoint final : public Endpoint {
 public:
  ConversionEndpoint(std::shared_ptr<WebhookMetrics> metrics, os::ThreadPool& pool, ParseBudget& budget)
      : Endpoint(std::move(metrics), pool, budget, 3, {max_conversion_bytes, 30s}) {}

  /// Returns the slot for a kind, and creates it if it is absent.
  std::shared_ptr<ConversionSlot> slot_for(std::string_view group, std::string_view kind) {
    const std::scoped_lock lock(mutex_);
    return converters_.try_emplace(key(group, kind), std::make_shared<ConversionSlot>()).first->second;
  }

  std::vector<std::shared_ptr<ConversionSlot>> slots() {
    std::vector<std::shared_ptr<ConversionSlot>> all;
    const std::scoped_lock lock(mutex_);
    all.reserve(converters_.size());
    for (const auto& [kind, slot] : converters_) all.push_back(slot);
    return all;
  }

 private:
  static std::string key(std::string_view group, std::string_view kind) { return concat(kind, ".", group); }

  std::string respond(std::string_view body, os::Instant deadline) override {
    return answer_conversion(body, [&](const Conversion& conversion) {
      std::unique_lock lock(mutex_);
      const auto found = converters_.find(key(group_of(conversion.api_version), conversion.kind));
      if (found == converters_.end() || found->second->is_unused())
        throw Error(Code::Failed, "no enabled plugin converts that kind");
      const std::shared_ptr<ConversionSlot> converter = found->second;
      lock.unlock();
      return (*converter)(conversion, deadline);
    });
  }

  std::string reject(std::string_view body, int /*code*/, std::string_view why) override {
    return fail_conversion(body, why);
  }

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<ConversionSlot>> converters_;
};

}  // namespace

class Router::Impl {
 public:
  explicit Impl(telemetry::Metrics& exposition) : metrics(exposition), exposed(metrics.expose(registry)) {}

  // The caller must hold `mutex`.
  os::ThreadPool& pool_of(const std::string& name) {
    return pools.try_emplace(name, name, pool_limits).first->second;
  }

  void drop_unused_routes() {
    const std::scoped_lock lock(mutex);
    std::erase_if(reviews, [](const auto& entry) { return entry.second->reviewer()->is_unused(); });
  }

  telemetry::Metrics& metrics;
  prometheus::Registry registry;
  prometheus::Counter& panics = prometheus::BuildCounter()
                                    .Name("controller_runtime_webhook_panics_total")
                                    .Help("Admission requests for which the plugin failed.")
                                    .Register(registry)
                                    .Add({});
  os::Cleanup exposed;
  ParseBudget budget;

  std::mutex mutex;
  std::map<std::string, std::shared_ptr<ReviewEndpoint>> reviews;
  std::shared_ptr<ConversionEndpoint> conversions;
  std::map<std::string, os::ThreadPool> pools;
};

Router::Router(telemetry::Metrics& metrics) : impl_(std::make_unique<Impl>(metrics)) {}

Router::~Router() = default;

os::Cleanup Router::add(const std::string& plugin, const Webhook& webhook, Reviewer reviewer) {
  Impl& self = *impl_;
  const std::scoped_lock lock(self.mutex);
  std::shared_ptr<ReviewEndpoint>& endpoint = self.reviews[webhook.path];
  // The slot is reused, so that requests which have already been routed reach the new handler too.
  const auto slot = endpoint ? endpoint->reviewer() : std::make_shared<ReviewSlot>();
  auto series = endpoint ? endpoint->metrics() : std::make_shared<WebhookMetrics>(self.metrics, webhook.path);
  endpoint = std::make_shared<ReviewEndpoint>(std::move(series), self.pool_of(concat("hooks ", plugin)),
                                              self.budget, webhook, slot, self.panics);
  return os::Cleanup([&self, slot, handler = slot->set(plugin, std::move(reviewer))] {
    slot->clear(handler);
    self.drop_unused_routes();
  });
}

os::Cleanup Router::add(const std::string& plugin, const std::string& group, const std::string& kind,
                        Converter converter) {
  Impl& self = *impl_;
  const std::scoped_lock lock(self.mutex);
  if (!self.conversions) {
    self.conversions = std::make_shared<ConversionEndpoint>(
        std::make_shared<WebhookMetrics>(self.metrics, std::string(conversion_path)),
        self.pool_of("conversions"), self.budget);
  }
  const auto slot = self.conversions->slot_for(group, kind);
  return os::Cleanup([slot, handler = slot->set(plugin, std::move(converter))] { slot->clear(handler); });
}

std::optional<os::Cleanup> Router::pause(const std::string& plugin, const os::CancelScope& scope) {
  Impl& self = *impl_;
  std::vector<std::shared_ptr<ReviewSlot>> reviews;
  std::vector<std::shared_ptr<ConversionSlot>> conversions;
  {
    const std::scoped_lock lock(self.mutex);
    for (const auto& [path, endpoint] : self.reviews) reviews.push_back(endpoint->reviewer());
    if (self.conversions) conversions = self.conversions->slots();
  }
  const auto pause_and_drain = [&](auto& slots) {
    std::erase_if(slots, [&](const auto& slot) { return !slot->pause(plugin); });
    return std::ranges::all_of(slots, [&](const auto& slot) { return slot->wait_until_idle(scope); });
  };
  // Admission requests are drained first, since one in progress may need a conversion.
  const bool reviews_ended = pause_and_drain(reviews);
  const bool conversions_ended = pause_and_drain(conversions);
  os::Cleanup paused([&self, reviews, conversions] {
    for (const auto& slot : conversions) slot->resume();
    for (const auto& slot : reviews) slot->resume();
    self.drop_unused_routes();
  });
  if (!reviews_ended || !conversions_ended) return std::nullopt;
  return paused;
}

std::shared_ptr<net::Route> Router::find(const std::string& path) const {
  const std::scoped_lock lock(impl_->mutex);
  if (path == conversion_path) return impl_->conversions;
  const auto found = impl_->reviews.find(path);
  return found == impl_->reviews.end() ? nullptr : found->second;
}

}  // namespace davit::webhook
