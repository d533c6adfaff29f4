#include "Replay/Comparer.h"

#include "gmock/gmock.h"

#include <bit>
#include <functional>
#include <map>
#include <numeric>
#include <random>

using namespace regopt::replay;
using testing::HasSubstr;

namespace {

constexpr unsigned Items = 96;

/// One allocation on the host. A kernel is a function of one item, which runs
/// for all items in a new order each time.
class ComparerTest : public testing::Test, Outputs {
protected:
  using Kernel = std::function<void(unsigned Item, bool IsWrong)>;

  /// Runs the kernel for the expected result, as the probe, and for the reruns.
  /// Returns why it cannot be compared.
  std::string study(Kernel New, double Tolerance = 0) {
    Body = std::move(New);
    run(false);
    Expected = Actual;
    std::ranges::fill(Marks, 0);
    IsProbe = true;
    run(false);
    IsProbe = false;
    Rules.emplace(
        static_cast<Outputs &>(*this),
        Survey{{{Expected.data(), Actual.data(), Marks.data(), Actual.size()}},
               std::exchange(Log, {})});
    for (unsigned Rerun = 0; Rerun < 3; ++Rerun) {
      run(false);
      if (std::string Why = Rules->learn(Tolerance); !Why.empty())
        return Why;
    }
    return "";
  }

  std::string objection(bool IsWrong, double Tolerance = 0) {
    run(IsWrong);
    return Rules->objection(Tolerance);
  }

  void expectToTellApart(Kernel New, double Tolerance = 0) {
    ASSERT_EQ(study(std::move(New)), "");
    for (unsigned Try = 0; Try < 20; ++Try) {
      EXPECT_EQ(objection(false, Tolerance), "");
      EXPECT_NE(objection(true, Tolerance), "");
    }
  }

  void store(unsigned Site, size_t Word, uint32_t Value,
             Content Holds = Opaque) {
    Actual[Word] = Value;
    if (IsProbe)
      Marks[Word] = Site << ContentBits | Holds;
  }
  void storeFloat(unsigned Site, size_t Word, float Value) {
    store(Site, Word, std::bit_cast<uint32_t>(Value), WholeFloat);
  }
  void addFloat(unsigned Site, size_t Word, float Value) {
    storeFloat(Site, Word, std::bit_cast<float>(Actual[Word]) + Value);
  }

  struct Ticket {
    uint32_t Counter, Slot;
  };
  Ticket take(uint32_t Counter, unsigned Count = 1) {
    return {Counter, (Counters[Counter] += Count) - Count};
  }
  /// Stores at Start + Place.Slot * Words.
  void enqueue(uint16_t Site, Ticket Place, size_t Start, unsigned Words,
               uint32_t Value, Content Holds = Opaque) {
    const size_t Word = Start + Place.Slot * Words;
    store(Site, Word, Value, Holds);
    if (IsProbe)
      Log.push_back({reinterpret_cast<uint64_t>(&Actual[Word]), Place.Counter,
                     Place.Slot, 4 * Words, Site, 4});
  }

  std::optional<Comparer> Rules;

private:
  void run(bool IsWrong) {
    std::ranges::fill(Actual, 0);
    Counters.clear();
    std::vector<unsigned> Order(Items);
    std::iota(Order.begin(), Order.end(), 0);
    std::ranges::shuffle(Order, Random);
    for (const unsigned Item : Order)
      Body(Item, IsWrong);
  }

  uint64_t differingBytes() override {
    uint64_t Bytes = 0;
    for (size_t I = 0; I < Actual.size(); ++I)
      for (uint32_t Bits = Actual[I] ^ Expected[I]; Bits; Bits >>= 8)
        Bytes += (Bits & 255) != 0;
    return Bytes;
  }
  std::vector<double>
  forgiveNumbers(const Window &In,
                 const std::vector<double> &Allowed) override {
    std::vector<double> Worst(Sites);
    for (size_t Word = 0; Word < In.Words; ++Word) {
      double &Known = Worst[In.Marks[Word] >> ContentBits];
      Known = std::max(Known, forgiveNumber(In, Word, Allowed.data()));
    }
    return Worst;
  }
  void keepQueue(size_t Id, const std::vector<Cell> &Cells) override {
    Queues[Id] = Cells;
  }
  Tally tallyQueue(size_t Id) override {
    Tally Sum;
    for (size_t I = 0; I < Queues[Id].size(); ++I)
      tallyItem(Queues[Id].data(), Queues[Id].size(), I, Sum);
    return Sum;
  }
  void forgiveQueue(size_t Id) override {
    std::ranges::for_each(Queues[Id], forgiveCell);
  }

  Kernel Body;
  bool IsProbe = false;
  std::vector<uint32_t> Expected, Actual = std::vector<uint32_t>(8 * Items);
  std::vector<Mark> Marks = std::vector<Mark>(8 * Items);
  std::vector<TicketStore> Log;
  std::map<uint32_t, uint32_t> Counters;
  std::map<size_t, std::vector<Cell>> Queues;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): tests must repeat.
  std::mt19937 Random{1};
};

TEST_F(ComparerTest, WordsThatAgreeByChanceBelongToTheirQueue) {
  expectToTellApart([&](unsigned I, bool IsWrong) {
    enqueue(1, take(1), 0, 1, (I % 8 == 0) + (IsWrong && I == 5));
  });
  EXPECT_EQ(objection(true), "a queue holds other items");
  EXPECT_EQ(Rules->allowances(), "a queue was compared in any order");
}

TEST_F(ComparerTest, KeepsAnItemsFieldsTogether) {
  for (const bool IsStruct : {true, false})
    expectToTellApart([&](unsigned I, bool IsWrong) {
      const Ticket Place = take(1);
      enqueue(1, Place, 0, IsStruct ? 3 : 1, I);
      enqueue(2, Place, IsStruct ? 2 : Items, IsStruct ? 3 : 1, I ^ IsWrong);
    });
}

TEST_F(ComparerTest, KeepsItemsInTheirOwnQueue) {
  // With two to a bin, some bins keep their order through all the reruns.
  for (const unsigned Bins : {2U, Items / 2})
    expectToTellApart([&](unsigned I, bool IsWrong) {
      const unsigned Bin = I % Bins;
      enqueue(1, take(1 + Bin), Bin * Items / Bins, 1, I ^ (IsWrong && I < 2));
    });
}

TEST_F(ComparerTest, ReadsElementsWhereOneTicketTakesSeveral) {
  expectToTellApart([&](unsigned I, bool IsWrong) {
    const Ticket Place = take(1, I % 4);
    for (unsigned J = 0; J < I % 4; ++J) {
      enqueue(1, Place, 2 * J, 2, 4 * I + J);
      enqueue(2, Place, 2 * J + 1, 2, 4 * I + (I % 4 == 2 ? J ^ IsWrong : J));
    }
  });
}

TEST_F(ComparerTest, ReadsWordsWhereNothingMoreHolds) {
  // The probe has taken two counters for what is one, and pairs for words.
  expectToTellApart([&](unsigned I, bool IsWrong) {
    const unsigned Word = take(1).Slot;
    enqueue(1, {1 + I % 2, Word / 2}, Word % 2, 2, I + (IsWrong && I == 5));
  });
}

TEST_F(ComparerTest, ATicketAloneMakesNoQueue) {
  expectToTellApart([&](unsigned I, bool IsWrong) {
    const Ticket Work = take(1);
    enqueue(1, Work, 0, 1, Work.Slot ^ IsWrong);
    enqueue(2, take(2), Items, 1, I);
  });
}

TEST_F(ComparerTest, WhatLiesBesideAQueueAndSumsIsExact) {
  for (const bool IsFloat : {true, false})
    expectToTellApart([&](unsigned I, bool IsWrong) {
      store(1, 2 * I, 0x40000000 + I + IsWrong, IsFloat ? WholeFloat : Opaque);
      addFloat(2, 2 * (I % 4) + 1, I * 0.37F);
      enqueue(3, take(1), 2 * Items, 1, I);
    });
  EXPECT_THAT(Rules->allowances(), HasSubstr("that vary were compared within"));
}

TEST_F(ComparerTest, SumsMayVaryByRoundingAlone) {
  expectToTellApart([&](unsigned I, bool IsWrong) {
    addFloat(1, I % 4, I * 0.37F + (IsWrong && I == 5) * 0.1F);
  });
}

TEST_F(ComparerTest, AQueueOfCloseFloatsIsNoNoise) {
  expectToTellApart([&](unsigned I, bool IsWrong) {
    enqueue(1, take(1), 0, 1, 0x40000000 + I + IsWrong, WholeFloat);
  });
}

TEST_F(ComparerTest, RefusesOtherVariation) {
  EXPECT_THAT(study([&](unsigned I, bool) { store(1, 0, 0x40000000 + I); }),
              HasSubstr("not known to be floating-point"));
  EXPECT_THAT(study([&](unsigned I, bool) { storeFloat(1, 0, I); }),
              HasSubstr("by a relative error"));
  EXPECT_NE(study([&](unsigned I, bool) {
              if (const Ticket Place = take(1); Place.Slot < Items / 2)
                enqueue(1, Place, 0, 1, I);
            }),
            "");
}

TEST_F(ComparerTest, ToleranceIsForMarkedFloatsAlone) {
  size_t Word = 0;
  uint32_t Change = 0;
  ASSERT_EQ(study([&](unsigned, bool IsWrong) {
              const uint32_t Two = 0x40000000;
              store(1, 0, Two, WholeFloat), store(2, 1, Two);
              store(3, 2, Two, DoubleLow), store(4, 3, Two, DoubleHigh);
              store(5, 4, Two, DoubleLow), store(6, 5, Two);
              if (IsWrong)
                store(0, Word, (Word < 6 ? Two : 0) + Change);
            }),
            "");
  auto Passes = [&](size_t Where, uint32_t By, double Tolerance) {
    Word = Where, Change = By;
    return objection(true, Tolerance).empty();
  };
  EXPECT_TRUE(Passes(0, 1, 2e-7));
  EXPECT_FALSE(Passes(0, 1, 1e-7));
  EXPECT_FALSE(Passes(0, 0x3fc00000, 0.9)) << "a NaN";
  EXPECT_TRUE(Passes(2, 1, 1e-15));
  EXPECT_FALSE(Passes(3, 1, 1e-7));
  for (const size_t Integer : {1, 4, 5, 6})
    EXPECT_FALSE(Passes(Integer, 1, 0.9));
}

TEST_F(ComparerTest, JudgesACancelledSumByOthersOfItsSite) {
  unsigned Site = 0;
  auto Cancelling = [&](unsigned I, bool IsWrong) {
    storeFloat(1, 2 * I, I == 3 ? 1e30F : 1 + I);
    storeFloat(Site, 1, IsWrong ? -1e-8F : 1e-8F);
  };
  for (Site = 1; Site <= 2; ++Site) {
    ASSERT_EQ(study(Cancelling), "");
    EXPECT_EQ(objection(true, 1e-6).empty(), Site == 1);
    EXPECT_NE(objection(true, 1e-12), "");
  }
}

TEST_F(ComparerTest, TheSignOfZeroIsABitToo) {
  ASSERT_EQ(study([&](unsigned, bool IsWrong) {
              storeFloat(1, 0, IsWrong ? -0.0F : 0.0F);
            }),
            "");
  EXPECT_NE(objection(true), "");
  EXPECT_EQ(objection(true, 1e-9), "");
}

} // namespace
