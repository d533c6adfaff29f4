// Shares the cores and the time limit among the searches of several kernels,
// which run at once, each in a thread of its own.
#ifndef REGOPT_TUNE_SCHEDULE_H
#define REGOPT_TUNE_SCHEDULE_H

#include "Search/Search.h"

#include <condition_variable>
#include <mutex>

namespace regopt::tune {

class Schedule {
public:
  /// One search's place in it. Searches begin in the order of their seats.
  class Seat : public search::TimeShare {
  public:
    Seat(Schedule &All, double Promise) : All(All), Promise(Promise) {}

    /// Waits for its turn. False when no time is left for it.
    bool begin();
    /// What the search could gain, and how long these will take at its end: a
    /// compile of the whole file, and its last runs on the GPU.
    void expect(double Promise, double WholeSeconds, double RaceSeconds);
    /// Waits for a core. The search that has had the least for its promise goes
    /// first.
    void onCore(llvm::function_ref<void()> Work);
    /// Call one of these however the search ends. One that gives up needs no
    /// time at the end.
    void leave();
    void giveUp();

    double afterExploring() const override;
    double afterConcluding() const override;
    /// Waits for all others, since Ctrl-C is for all of them.
    llvm::Error pause() override;

  private:
    friend Schedule;

    Schedule &All;
    double Promise;
    enum { Waiting, Exploring, Done } State = Waiting;
    double Begin = 0, WholeSeconds = 0, RaceSeconds = 0, CoreSeconds = 0;
    /// Its part of the time that was left when it began.
    double Part = 1;
    unsigned CoresWanted = 0, CoresHeld = 0;
  };

  /// The seconds that the work after all searches takes, at leisure or in
  /// haste, from those of the slowest compile.
  using Estimate = std::function<double(double CompileSeconds, bool InHaste)>;

  Schedule(llvm::ArrayRef<double> Promises, unsigned Cores,
           const Deadline &Time, Estimate AfterSearch);

  Seat &seat(size_t Index) { return Seats[Index]; }
  bool wasInterrupted() const { return WasInterrupted; }

private:
  size_t count(decltype(Seat::State) State) const;
  double slowestCompile() const;
  double secondsToFinish(bool InHaste) const;
  double reserve() const;

  const unsigned Cores;
  /// How many explore at once.
  const size_t Width;
  const Deadline &Time;
  const Estimate AfterSearch;
  mutable std::mutex Lock;
  std::condition_variable Changed;
  std::deque<Seat> Seats;
  unsigned BusyCores = 0;
  /// When the search of the slowest file could try its first candidate.
  double ReadyAt = 0;
  bool IsExplored = false, WasInterrupted = false;
};

} // namespace regopt::tune

#endif
