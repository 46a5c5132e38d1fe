// A tutorial that follows combat without either knowing of the other: they share only a bus.
//
// Each event carries the facts as they were. By the time it is heard, the enemy is gone.
#include <stillframe/events.h>

#include <cstdio>
#include <vector>

namespace {

enum class Fighter { kPlayer, kCompanion };

struct EnemyHit {
  Fighter attacker;
  int health_left;
};
struct EnemyDied {
  Fighter killer;
  const char* kind;  // a literal, which outlives the enemy
  int x;
};
struct ShowHint {
  stillframe::PooledString text;
};
using GameBus = stillframe::EventBus<EnemyHit, EnemyDied, ShowHint>;

class Combat {
 public:
  explicit Combat(GameBus& bus) : bus_(bus) {}

  void Attack(Fighter attacker) {
    if (enemies_.empty()) return;
    Enemy& enemy = enemies_.back();
    if (--enemy.health > 0) {
      bus_.Post(EnemyHit{attacker, enemy.health});
    } else {
      bus_.Post(EnemyDied{attacker, enemy.kind, enemy.x});
      enemies_.pop_back();
    }
  }

 private:
  struct Enemy {
    const char* kind;
    int health, x;
  };

  GameBus& bus_;
  std::vector<Enemy> enemies_ = {{"wolf", 2, 20}, {"goblin", 3, -8}, {"rat", 1, 5}};
};

// Each lesson listens until it has been given, and then ends its own subscription.
class Tutorial {
 public:
  explicit Tutorial(GameBus& bus)
      : bus_(bus),
        first_hit_(bus.Subscribe<EnemyHit>([this](const EnemyHit& hit) { OnHit(hit); })),
        first_kill_(bus.Subscribe<EnemyDied>(
            [this](const EnemyDied& death) { OnKill(death); },
            [](const EnemyDied& death) { return death.killer == Fighter::kPlayer; })) {}

 private:
  void OnHit(const EnemyHit& hit) {
    bus_.Emplace<ShowHint>(hit.health_left > 1 ? "Keep attacking: it is still standing."
                                               : "One more blow will do it.");
    first_hit_.Unsubscribe();
  }

  void OnKill(const EnemyDied& death) {
    stillframe::PooledString text = "The ";
    text += death.kind;
    text += death.x < 0 ? " dropped loot to your left." : " dropped loot to your right.";
    bus_.Post(ShowHint{std::move(text)});
    first_kill_.Unsubscribe();
  }

  GameBus& bus_;
  stillframe::Subscription first_hit_;
  stillframe::Subscription first_kill_;
};

}  // namespace

int main() {
  GameBus bus;
  Combat combat(bus);
  const Tutorial tutorial(bus);

  int frame = 0;
  int hints = 0;
  const stillframe::Subscription hud = bus.Subscribe<ShowHint>([&](const ShowHint& hint) {
    std::printf("frame %d: %s\n", frame, hint.text.c_str());
    ++hints;
  });

  for (; frame < 8; ++frame) {
    combat.Attack(frame == 0 ? Fighter::kCompanion : Fighter::kPlayer);
    bus.Dispatch();
  }
  return hints == 2 ? 0 : 1;
}
