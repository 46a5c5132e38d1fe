// What a game would load from its string tables.
#pragma once

#include <array>
#include <string_view>

namespace hud {

inline constexpr std::array kHeroes = {"Aldric", "Bryn",   "Cassia", "Daeho",
                                       "Farah",  "Ingrid", "Minji",  "Tariq"};

/// One string in three languages. Each puts the arguments where its grammar wants them.
inline constexpr std::array kObjective = {
    "Hold the bridge! Enemies left in wave {wave}: {enemies}",
    "다리를 지키세요! 남은 적 {enemies}명 ({wave}번째 공격)",
    "دافع عن الجسر! الأعداء المتبقون في الموجة {wave}: {enemies}"};

inline constexpr std::array kOffers = {
    "Steel longsword: {} gold",         "강철 장검: {} 골드",       "سيف من الفولاذ: {} قطعة ذهبية",
    "Élixir of the fjords: {} gold",    "체력 회복 물약: {} 골드",  "جرعة الشفاء: {} قطعة ذهبية",
    "Officer's fine saber: {} gold",    "마법사의 지팡이: {} 골드", "درع الفارس: {} قطعة ذهبية",
    "Griffin saddle: {} gold",          "용 비늘 갑옷: {} 골드",    "قوس الصياد: {} قطعة ذهبية",
    "Map of القاهرة and 서울: {} gold", "바람의 장화: {} 골드",     "خاتم النار: {} قطعة ذهبية",
    "Ranger's cloak: {} gold",          "은빛 방패: {} 골드",       "مصباح سحري: {} قطعة ذهبية"};

/// As a server would send it. The chat goes round and round.
inline constexpr std::string_view kChat =
    "Aldric: They are massing on the east bank.\r\n"
    "민지: 제가 왼쪽을 맡을게요!\r\n"
    "فرح: أحتاج إلى جرعة شفاء\r\n"
    "Bryn: On my way, hold on.\r\n"
    "대호: 화살이 거의 다 떨어졌어요.\r\n"
    "طارق: الجسر آمن الآن\r\n"
    "Cassia: Anyone selling a griffin saddle?\r\n"
    "Ingrid: Check the market, prices are falling.\r\n"
    "민지: 다음 공격이 옵니다. 준비하세요!\r\n"
    "فرح: شكرا يا أصدقاء\r\n"
    "Bryn: Shields up!\r\n";

}  // namespace hud
