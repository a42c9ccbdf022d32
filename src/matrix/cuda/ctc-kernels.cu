#include "matrix/cuda/ctc-kernels.h"
#include "matrix/cuda/kernel-support.cuh"

// Scores are doubles, so that long utterances need no rescaling and a frame needs one barrier. The
// exponentials and logarithms, where doubles are slow, see only differences and are floats.
namespace hearken::cuda {
namespace {

constexpr double kNever = -INFINITY;

// NaNs may be lost. They fill whole frames, so the caller need test only one argument.
__device__ double LogSum(double a, double b, double c) {
  const double peak = fmax(a, fmax(b, c));
  if (peak == kNever) return kNever;
  return peak + logf(expf(static_cast<float>(a - peak)) + expf(static_cast<float>(b - peak)) +
                     expf(static_cast<float>(c - peak)));
}

__device__ int TokenOf(const CtcLabel* labels, int state) {
  return state % 2 == 0 ? 0 : labels[state / 2].token;
}

// What one row of the logits belongs to.
struct Frame {
  __device__ Frame(const CtcProblem& problem, int row) {
    int step = 0;
    for (int after = problem.steps; after - step > 1;) {
      const int middle = step + (after - step) / 2;
      if (problem.step_offsets[middle] <= row) {
        step = middle;
      } else {
        after = middle;
      }
    }
    utterance = row - problem.step_offsets[step];
    const CtcUtterance own = problem.utterances[utterance];
    labels = problem.labels + own.first_label;
    states = 2 * own.labels + 1;
    first_score = own.first_score + static_cast<size_t>(step) * states;
  }

  int utterance;
  const CtcLabel* labels;
  int states;
  size_t first_score;
};

// Starts each state at its token's log probability, so that the serial part looks nothing up.
__global__ void EmissionKernel(CtcProblem problem) {
  const ptrdiff_t row = RowOfWarp();
  if (row >= problem.logits.rows) return;
  const Frame frame(problem, static_cast<int>(row));
  const float* logits = problem.logits.Row(row);
  const RowSoftmax softmax(logits, problem.logits.cols);
  for (int state = Lane(); state < frame.states; state += kWarp) {
    const double score = softmax.LogProbability(logits[TokenOf(frame.labels, state)]);
    problem.forward[frame.first_score + state] = score;
    if (problem.backward != nullptr) problem.backward[frame.first_score + state] = score;
  }
}

// One block sweeps an utterance forward, while another sweeps it backward. That is the same sweep
// with frames and states reversed, which is the trellis read from its last value to its first.
__global__ void SweepKernel(CtcProblem problem) {
  const CtcUtterance own = problem.utterances[blockIdx.x];
  const CtcLabel* labels = problem.labels + own.first_label;
  const int states = 2 * own.labels + 1;
  const bool forward = blockIdx.y == 0;
  const ptrdiff_t way = forward ? 1 : -1;
  double* scores = forward
                       ? problem.forward + own.first_score
                       : problem.backward + own.first_score + ptrdiff_t{own.frames} * states - 1;
  const auto may_skip = [&](int state) {
    if (state < 3 || state % 2 == 0) return false;
    const int place = forward ? state / 2 : own.labels - 1 - state / 2;
    return labels[place].token != labels[place - way].token;
  };

  for (int state = threadIdx.x; state < states; state += blockDim.x) {
    if (state >= 2) scores[way * state] += kNever;  // Adding keeps a NaN.
  }
  for (int frame = 1;; ++frame) {
    __syncthreads();
    if (frame == own.frames) break;
    const double* before = scores;
    scores += way * states;
    for (int state = threadIdx.x; state < states; state += blockDim.x) {
      const double stay = before[way * state];
      const double advance = state >= 1 ? before[way * (state - 1)] : kNever;
      const double skip = state >= 2 ? before[way * (state - 2)] : kNever;
      const double emission = scores[way * state];
      const double arrive = LogSum(stay, advance, may_skip(state) ? skip : kNever);
      scores[way * state] = isnan(stay) ? stay : emission + arrive;
    }
  }
  if (!forward || threadIdx.x != 0) return;
  const double last = scores[states - 1];
  const double total = LogSum(last, states > 1 ? scores[states - 2] : kNever, kNever);
  problem.losses[blockIdx.x] = static_cast<float>(isnan(last) ? last : -total);
}

// The softmax less each token's occupancy. Normalising each frame by itself cancels the rounding
// that its states have in common.
__global__ void GradientKernel(CtcProblem problem) {
  const ptrdiff_t row = RowOfWarp();
  if (row >= problem.logits.rows) return;
  const Frame frame(problem, static_cast<int>(row));
  const int tokens = problem.logits.cols;
  const float* logits = problem.logits.Row(row);
  float* grad = problem.logit_grad.Row(row);
  if (!isfinite(problem.losses[frame.utterance])) {
    for (int token = Lane(); token < tokens; token += kWarp) grad[token] = 0;
    return;
  }
  const RowSoftmax softmax(logits, tokens);
  for (int token = Lane(); token < tokens; token += kWarp) {
    grad[token] = softmax.Probability(logits[token]);
  }

  const auto through = [&](int state) {
    const double reach = problem.forward[frame.first_score + state];
    if (reach == kNever) return kNever;
    return reach + (problem.backward[frame.first_score + state] -
                    softmax.LogProbability(logits[TokenOf(frame.labels, state)]));
  };
  double peak = kNever;
  for (int state = Lane(); state < frame.states; state += kWarp) peak = fmax(peak, through(state));
  peak = WarpReduce(peak, [](double a, double b) { return fmax(a, b); });
  const auto weight = [&](int state) { return expf(static_cast<float>(through(state) - peak)); };
  float sum = 0;
  for (int state = Lane(); state < frame.states; state += kWarp) sum += weight(state);
  const float total = WarpSum(sum);
  const float blanks = WarpSum(Lane() % 2 == 0 ? sum : 0);

  __syncwarp();
  if (Lane() == 0) grad[0] -= blanks / total;
  for (int first = Lane(); first < frame.states / 2; first += kWarp) {
    if (frame.labels[first].starts_list == 0) continue;
    float occupancy = 0;
    for (int place = first; place >= 0; place = frame.labels[place].next_place) {
      occupancy += weight(2 * place + 1);
    }
    grad[frame.labels[first].token] -= occupancy / total;
  }
}

}  // namespace

void QueueCtc(cudaStream_t stream, const CtcProblem& problem) {
  constexpr unsigned kMostSweepWarps = 16;
  const bool differentiate = problem.backward != nullptr;
  const LaunchShape rows = ShapeForRows(problem.logits.rows);
  const unsigned warps = std::min(CountParts(2 * problem.most_labels + 1, kWarp), kMostSweepWarps);
  Launch("scoring CTC states", EmissionKernel, rows, stream, problem);
  Launch("summing CTC paths", SweepKernel,
         {dim3(problem.utterance_count, differentiate ? 2 : 1), warps * kWarp}, stream, problem);
  if (differentiate) Launch("differentiating CTC", GradientKernel, rows, stream, problem);
}

}  // namespace hearken::cuda
