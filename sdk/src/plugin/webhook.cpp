#include <davit/webhook.hpp>

#include "boundary.hpp"

#include <davit/patch.hpp>
#include <davit/selector.hpp>
#include <davit/setup.hpp>
#include <davit/text.hpp>

namespace davit {
namespace {

using detail::check;
using detail::from_abi;
using detail::guarded;
using detail::tables;
using detail::to_abi;

const Json& parsed(std::optional<Json>& value, davit_str text) {
  if (!value) value = text.len == 0 ? Json() : Json::parse(from_abi(text));
  return *value;
}

// Passes a denial on to the host. Returns whether the request is allowed.
bool pass_on(davit_call* call, const Verdict& verdict) {
  if (verdict.denial)
    check(call,
          tables().admission[&davit_admission_ext::deny](call, verdict.http_code, to_abi(*verdict.denial)));
  return !verdict.denial;
}

davit_code run_validator(void* context, davit_call* call, const davit_review* raw) noexcept {
  return guarded(call, [&] {
    Context ctx(call);
    pass_on(call, (*static_cast<Validator*>(context))(ctx, Review(call, *raw)));
  });
}

davit_code run_mutator(void* context, davit_call* call, const davit_review* raw) noexcept {
  return guarded(call, [&] {
    Context ctx(call);
    const Review review(call, *raw);
    Json edited = review.object();
    if (!pass_on(call, (*static_cast<Mutator*>(context))(ctx, review, edited)) || review.object().is_null())
      return;
    const Json patch = json_diff(review.object(), edited);
    if (!patch.empty())
      check(call, tables().admission[&davit_admission_ext::patch](call, to_abi(patch.dump())));
  });
}

davit_code run_converter(void* context, davit_call* call, davit_str text, davit_str api_version) noexcept {
  return guarded(call, [&] {
    Json object = Json::parse(from_abi(text));
    (*static_cast<Converter*>(context))(object, from_abi(api_version));
    check(call, tables().admission[&davit_admission_ext::converted](
                    call, to_abi(object.set("apiVersion", from_abi(api_version)).dump())));
  });
}

Json settings_of(std::initializer_list<Kind> kinds, const WebhookOptions& options) {
  Json settings{{"failurePolicy", options.ignore_failure ? "Ignore" : "Fail"},
                {"sideEffects", options.has_side_effects ? "NoneOnDryRun" : "None"},
                {"timeoutSeconds", options.timeout.count()}};
  for (const Kind& kind : kinds) {
    const std::string resource =
        concat(kind.plural, options.subresource.empty() ? "" : "/", options.subresource);
    settings.edit("rules").push(
        {{"apiGroups", Json::array({group_of(kind.api_version)})},
         {"apiVersions", Json::array({version_of(kind.api_version)})},
         {"resources", Json::array({resource})},
         {"scope", kind.cluster_scoped ? "Cluster" : "Namespaced"},
         {"operations", Json::array({options.operations.begin(), options.operations.end()})}});
  }
  if (!options.labels.empty()) settings.set("objectSelector", Selector::parse(options.labels).to_json());
  if (!options.namespace_labels.empty()) {
    settings.set("namespaceSelector", Selector::parse(options.namespace_labels).to_json());
  }
  for (const auto& [name, expression] : options.conditions) {
    settings.edit("matchConditions").push({{"name", name}, {"expression", expression}});
  }
  if (options.reinvoke) settings.set("reinvocationPolicy", "IfNeeded");
  return settings;
}

void declare_webhook(davit_call* call, davit_webhook_spec spec, std::string_view name,
                     std::initializer_list<Kind> kinds, const WebhookOptions& options) {
  const std::string settings = settings_of(kinds, options).dump();
  spec.struct_size = sizeof spec;
  spec.name = to_abi(name);
  spec.path = to_abi(options.path);
  spec.settings = to_abi(settings);
  check(call, tables().admission[&davit_admission_ext::declare_webhook](call, &spec));
}

}  // namespace

std::string_view Review::operation() const noexcept {
  return from_abi(raw_.operation);
}

std::string_view Review::ns() const noexcept {
  return from_abi(raw_.ns);
}

std::string_view Review::name() const noexcept {
  return from_abi(raw_.name);
}

std::string_view Review::subresource() const noexcept {
  return from_abi(raw_.subresource);
}

const Json& Review::object() const {
  return parsed(object_, raw_.object);
}

const Json& Review::old_object() const {
  return parsed(old_object_, raw_.old_object);
}

const Json& Review::request() const {
  return parsed(request_, raw_.request);
}

void Review::warn(std::string_view text) const {
  check(call_, tables().admission[&davit_admission_ext::warn](call_, to_abi(text)));
}

void Setup::mutates(std::string_view name, std::initializer_list<Kind> kinds, Mutator mutator,
                    const WebhookOptions& options) {
  declare_webhook(call_,
                  {.mutating = 1, .context = instance_.keep(std::move(mutator)), .review = run_mutator}, name,
                  kinds, options);
}

void Setup::validates(std::string_view name, std::initializer_list<Kind> kinds, Validator validator,
                      const WebhookOptions& options) {
  declare_webhook(call_, {.context = instance_.keep(std::move(validator)), .review = run_validator}, name,
                  kinds, options);
}

void Setup::converts(const Kind& kind, Converter converter) {
  const davit_conversion_spec spec{sizeof spec, to_abi(kind), instance_.keep(std::move(converter)),
                                   run_converter};
  check(call_, tables().admission[&davit_admission_ext::declare_conversion](call_, &spec));
}

}  // namespace davit
