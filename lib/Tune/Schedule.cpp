#include "Tune/Schedule.h"

#include "Support/Interrupt.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::tune {

/// One compile of a file may take this much longer than another.
constexpr double Slack = 1.15;

Schedule::Schedule(ArrayRef<double> Promises, unsigned Cores,
                   const Deadline &Time, Estimate AfterSearch)
    : Cores(Cores), Width(std::clamp(Cores / 2, 1U, 8U)), Time(Time),
      AfterSearch(std::move(AfterSearch)) {
  for (double Promise : Promises)
    Seats.emplace_back(*this, Promise);
}

size_t Schedule::count(decltype(Seat::State) State) const {
  return count_if(Seats, [&](const Seat &Each) { return Each.State == State; });
}

double Schedule::slowestCompile() const {
  return std::ranges::max_element(Seats, {}, &Seat::WholeSeconds)->WholeSeconds;
}

/// A winner and a cap of each kernel are compiled, and then they race in turn.
double Schedule::secondsToFinish(bool InHaste) const {
  const double Margin = InHaste ? 1 : Slack;
  double Compiles = 0, Races = 0;
  for (const Seat &Each : Seats) {
    Compiles += 2 * Each.WholeSeconds;
    Races += Each.RaceSeconds;
  }
  return Margin * std::max(slowestCompile(), Compiles / Cores) + Races +
         AfterSearch(Margin * slowestCompile(), InHaste);
}

/// The seconds that the searches leave for all that follows them. That has to
/// hurry where they would otherwise get too little.
double Schedule::reserve() const {
  constexpr double LeastShare = 0.4;
  const double Limit = Time.elapsed() + Time.secondsLeft();
  return std::clamp((1 - LeastShare) * Limit - ReadyAt,
                    secondsToFinish(/*InHaste=*/true),
                    secondsToFinish(/*InHaste=*/false));
}

bool Schedule::Seat::begin() {
  std::unique_lock Held(All.Lock);
  All.Changed.wait(Held, [&] {
    return All.count(Exploring) < All.Width &&
           &*find_if(
               All.Seats,
               [](const Seat &Each) { return Each.State == Waiting; }) == this;
  });
  double Open = 0;
  for (const Seat &Each : All.Seats)
    Open += Each.State == Done ? 0 : Each.Promise;
  State = Exploring;
  Begin = All.Time.elapsed();
  Part = std::min(1.0, All.Width * Promise / Open);
  All.Changed.notify_all();
  // It would compile its file at its start and at its end.
  const double Slowest = All.slowestCompile();
  return !pendingInterrupt() &&
         (!Slowest ||
          All.Time.secondsLeft() > All.reserve() + 2 * Slack * Slowest);
}

void Schedule::Seat::expect(double NewPromise, double Whole, double Race) {
  const std::scoped_lock Held(All.Lock);
  if (Whole > All.slowestCompile())
    All.ReadyAt = All.Time.elapsed();
  Promise = NewPromise;
  WholeSeconds = Whole;
  RaceSeconds = Race;
}

void Schedule::Seat::onCore(function_ref<void()> Work) {
  // Work under way counts too, or one search would take all free cores.
  auto Spent = [](const Seat &Each) {
    return (Each.CoreSeconds + Each.CoresHeld) / Each.Promise;
  };
  std::unique_lock Held(All.Lock);
  ++CoresWanted;
  All.Changed.wait(Held, [&] {
    return All.BusyCores < All.Cores && none_of(
                                            All.Seats,
                                            [&](const Seat &Each) {
                                              return Each.CoresWanted &&
                                                     Spent(Each) < Spent(*this);
                                            });
  });
  --CoresWanted;
  ++CoresHeld;
  ++All.BusyCores;
  All.Changed.notify_all();
  Held.unlock();

  const double Start = All.Time.elapsed();
  Work();
  Held.lock();
  CoreSeconds += All.Time.elapsed() - Start;
  --CoresHeld;
  --All.BusyCores;
  All.Changed.notify_all();
}

double Schedule::Seat::afterConcluding() const {
  const std::scoped_lock Held(All.Lock);
  return All.AfterSearch(Slack * All.slowestCompile(), /*InHaste=*/true) +
         RaceSeconds;
}

double Schedule::Seat::afterExploring() const {
  const std::scoped_lock Held(All.Lock);
  const double End = All.reserve();
  const double Own = All.Time.elapsed() - Begin + All.Time.secondsLeft() - End;
  if (!All.count(Waiting) || std::isinf(Own) || Own < 0)
    return End;
  return End + (1 - Part) * Own;
}

void Schedule::Seat::giveUp() {
  {
    const std::scoped_lock Held(All.Lock);
    WholeSeconds = RaceSeconds = 0;
  }
  leave();
}

void Schedule::Seat::leave() {
  const std::scoped_lock Held(All.Lock);
  State = Done;
  if (!All.IsExplored && All.count(Done) == All.Seats.size()) {
    All.IsExplored = true;
    All.WasInterrupted = pendingInterrupt();
    consumeError(TimeShare::pause());
  }
  All.Changed.notify_all();
}

Error Schedule::Seat::pause() {
  leave();
  std::unique_lock Held(All.Lock);
  All.Changed.wait(Held, [&] { return All.IsExplored; });
  return pendingInterrupt() ? createStringError("interrupted")
                            : Error::success();
}

} // namespace regopt::tune
