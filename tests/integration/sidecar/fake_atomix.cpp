#include "fake_atomix.hpp"

#include "embedded.hpp"

#include <davit/text.hpp>

#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/json_util.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <map>
#include <mutex>
#include <set>
#include <stdexcept>

namespace davit::test {
namespace {

namespace protobuf = google::protobuf;
using grpc::StatusCode;

class Schema {
 public:
  Schema() {
    protobuf::io::ArrayInputStream text(embedded::atomix_proto.data(),
                                        static_cast<int>(embedded::atomix_proto.size()));
    protobuf::io::Tokenizer tokens(&text, nullptr);
    protobuf::FileDescriptorProto file;
    file.set_name("atomix.proto");
    if (!protobuf::compiler::Parser().Parse(&tokens, &file) || !pool_.BuildFile(file)) {
      throw std::runtime_error("atomix.proto is not valid");
    }
  }

  /// Decodes the bytes as the named message. Returns null if they are malformed or have an unknown field.
  Json decode(const std::string& name, const std::string& bytes) {
    const std::unique_ptr<protobuf::Message> message(
        factory_.GetPrototype(pool_.FindMessageTypeByName(name))->New());
    if (!message->ParseFromString(bytes)) return nullptr;
    const std::size_t size = message->ByteSizeLong();
    message->DiscardUnknownFields();
    protobuf::util::JsonPrintOptions options;
    options.preserve_proto_field_names = true;
    std::string text;
    if (message->ByteSizeLong() != size ||
        !protobuf::util::MessageToJsonString(*message, &text, options).ok())
      return nullptr;
    return Json::parse(text);
  }

 private:
  protobuf::DescriptorPool pool_;
  protobuf::DynamicMessageFactory factory_;
};

using Answer = std::function<StatusCode(const std::string& path, const std::string& request)>;

class Reactor : public grpc::ServerGenericBidiReactor {
 public:
  Reactor(const Answer& handler, const grpc::GenericCallbackServerContext& context)
      : handler_(handler), context_(context) {
    StartRead(&request_);
  }

 private:
  void OnReadDone(bool read) override {
    const bool has_deadline = context_.deadline() != std::chrono::system_clock::time_point::max();
    grpc::Slice bytes;
    const StatusCode code = read && has_deadline && request_.DumpToSingleSlice(&bytes).ok()
                                ? handler_(context_.method(), std::string(bytes.begin(), bytes.end()))
                                : StatusCode::INVALID_ARGUMENT;
    if (code != StatusCode::OK) return Finish({code, "the fake failed this call"});
    StartWriteAndFinish(&response_, {}, grpc::Status::OK);
  }
  void OnDone() override { delete this; }

  const Answer& handler_;
  const grpc::GenericCallbackServerContext& context_;
  grpc::ByteBuffer request_;
  grpc::Slice nothing_;
  grpc::ByteBuffer response_{&nothing_, 1};
};

class Listener : public grpc::CallbackGenericService {
 public:
  Listener(const std::string& address, Answer handler) : handler_(std::move(handler)) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials()).RegisterCallbackGenericService(this);
    server_ = builder.BuildAndStart();
  }

  [[nodiscard]] bool listens() const { return server_ != nullptr; }

 private:
  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override {
    return new Reactor(handler_, *context);
  }

  const Answer handler_;
  std::unique_ptr<grpc::Server> server_;
};

std::string method_of(const std::string& path) {
  for (const std::string_view known :
       {"driver.Driver/StartAgent", "driver.Driver/ConfigureAgent", "driver.Driver/StopAgent",
        "driver.Agent/CreateProxy", "driver.Agent/DestroyProxy", "broker.Broker/RegisterPrimitive",
        "broker.Broker/UnregisterPrimitive"}) {
    if (path == concat("/atomix.management.", known)) return path.substr(path.rfind('/') + 1);
  }
  return {};
}

}  // namespace

class FakeAtomix::Impl {
 public:
  explicit Impl(std::string address) : ip(std::move(address)) {}

  // Opens the port unless it is open already, and never closes it. The caller must hold the lock.
  bool listen(int port) {
    const auto handler = [this, port](const std::string& path, const std::string& bytes) {
      return handle(port, path, bytes);
    };
    return listeners_.try_emplace(port, concat(ip, ":", port), handler).first->second.listens();
  }

  const std::string ip;
  std::mutex mutex;
  Interceptor interceptor;
  std::vector<Call> calls;
  /// The IDs of the agents and proxies that exist.
  std::set<std::string> known;

 private:
  StatusCode handle(int port, const std::string& path, const std::string& bytes) {
    const std::scoped_lock lock(mutex);
    const std::string method = method_of(path);
    if (method.empty()) return StatusCode::UNIMPLEMENTED;
    const Call& call = calls.emplace_back(Call{method, port, schema_.decode(method, bytes)});
    if (call.request.is_null()) return StatusCode::INVALID_ARGUMENT;
    const int refusal = interceptor ? interceptor(call) : 0;
    return refusal != 0 ? static_cast<StatusCode>(refusal) : perform(call);
  }

  StatusCode perform(const Call& call) {
    const std::string id = call.request[call.method.ends_with("Agent") ? "agent_id" : "proxy_id"].dump();
    if (call.method == "StartAgent" && !listen(static_cast<int>(call.request["address"]["port"].as_int()))) {
      return StatusCode::INTERNAL;
    }
    if (call.method == "StartAgent" || call.method == "CreateProxy") {
      return known.insert(id).second ? StatusCode::OK : StatusCode::ALREADY_EXISTS;
    }
    if (call.method.ends_with("Primitive")) return StatusCode::OK;
    const bool found = call.method == "ConfigureAgent" ? known.contains(id) : known.erase(id) > 0;
    return found ? StatusCode::OK : StatusCode::NOT_FOUND;
  }

  Schema schema_;
  std::map<int, Listener> listeners_;
};

FakeAtomix::FakeAtomix(std::string ip, const std::vector<int>& ports)
    : impl_(std::make_unique<Impl>(std::move(ip))) {
  const std::scoped_lock lock(impl_->mutex);
  for (const int port : ports) {
    if (!impl_->listen(port)) throw std::runtime_error(concat("cannot listen on ", impl_->ip, ":", port));
  }
}

FakeAtomix::~FakeAtomix() = default;

void FakeAtomix::intercept(Interceptor interceptor) {
  const std::scoped_lock lock(impl_->mutex);
  impl_->interceptor = std::move(interceptor);
}

void FakeAtomix::forget() {
  const std::scoped_lock lock(impl_->mutex);
  impl_->known.clear();
}

std::vector<FakeAtomix::Call> FakeAtomix::calls() const {
  const std::scoped_lock lock(impl_->mutex);
  return impl_->calls;
}

std::vector<std::string> FakeAtomix::methods() const {
  std::vector<std::string> all;
  for (const Call& call : calls()) all.push_back(call.method);
  return all;
}

void FakeAtomix::clear() {
  const std::scoped_lock lock(impl_->mutex);
  impl_->calls.clear();
}

}  // namespace davit::test
