#include "cuda/cuda_backend.h"

#include "shared/cast.h"

namespace reel::kernels::gpu {

CudaBackend::CudaBackend(const Card& card, const CublasLibrary& cublas)
    : stream_(card),
      graphs_(stream_),
      uploader_(stream_),
      cublas_library_(cublas),
      fault_(card.allocate(sizeof(Fault))),
      scratch_([this](Index bytes) { return allocate(bytes); }) {
  clear_fault();
}

// Queued work still uses the members.
CudaBackend::~CudaBackend() { stream_.drain(); }

std::shared_ptr<void> CudaBackend::allocate(Index bytes) {
  graphs_.expect_not_recording("allocate, as detach() does");
  return stream_.card().allocate(bytes);
}

void CudaBackend::upload(void* device, const void* host, Index bytes) {
  graphs_.expect_outside_step("upload data");
  uploader_.upload(device, host, bytes);
}

void CudaBackend::download(void* host, const void* device, Index bytes) {
  queue_download(host, device, bytes);
  synchronize();
}

void CudaBackend::synchronize() {
  Fault found;
  queue_download(&found, fault(), sizeof found);
  stream_.wait();
  if (!found) return;
  clear_fault();
  raise_fault(found);
}

double CudaBackend::seconds_of(FunctionRef<> work) {
  graphs_.expect_outside_step("take a time");
  const Card& card = stream_.card();
  const Owned<cudaEvent_t> start = card.make_event(cudaEventDefault);
  const Owned<cudaEvent_t> end = card.make_event(cudaEventDefault);
  card.check(cudaEventRecord(start.get(), stream_.handle()), "take a time");
  work();
  card.check(cudaEventRecord(end.get(), stream_.handle()), "take a time");
  synchronize();
  float milliseconds = 0;
  card.check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "take a time");
  return milliseconds / 1e3;
}

void CudaBackend::queue_download(void* host, const void* device, Index bytes) {
  graphs_.expect_outside_step("read a result or wait for one");
  if (bytes == 0) return;
  stream_.card().check(
      cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream_.handle()),
      "finish its work");
}

void CudaBackend::clear_fault() {
  const Fault none;
  uploader_.upload(fault(), &none, sizeof none);
}

bool CudaBackend::add_if_small(const std::optional<SmallOp>& op) {
  if (!op || !stream_.card().is_tuned()) return false;
  stream_.add(*op);
  return true;
}

}  // namespace reel::kernels::gpu
