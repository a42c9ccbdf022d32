#pragma once
#include <string_view>

namespace hearken {

// The classes k0 to k5 set the colour --k of whatever shows a category.
inline constexpr std::string_view kReportStyle = R"css(
:root{color-scheme:light dark;--page:#f5f5f2;--card:#fff;--ink:#1c2026;--soft:#5c6470;
--line:#e0e1e0;--k0:#2563c4;--k1:#b85409;--k2:#7c46c2;--k3:#0b7a6b;--k4:#c02f5c;--k5:#66707e;
--said:#dcf3e6;--heard:#fde2e4}
@media(prefers-color-scheme:dark){:root{--page:#14161a;--card:#1d2026;--ink:#e7e9ec;--soft:#a0a8b4;
--line:#333842;--k0:#74a7f7;--k1:#f3a45c;--k2:#bb9af0;--k3:#52c7b3;--k4:#f487a8;--k5:#929cab;
--said:#17402e;--heard:#56232c}}
.k0{--k:var(--k0)}.k1{--k:var(--k1)}.k2{--k:var(--k2)}.k3{--k:var(--k3)}.k4{--k:var(--k4)}
.k5{--k:var(--k5)}
*{box-sizing:border-box}
body{max-width:68rem;margin:0 auto;padding:1.5rem 1rem 3rem;background:var(--page);color:var(--ink);
font:15px/1.45 system-ui,sans-serif;font-variant-numeric:tabular-nums;overflow-wrap:anywhere}
h1{margin:0;font-size:1.6rem}h2{margin:1.6rem 0 .6rem;font-size:1.15rem}
h3{margin:0 0 .4rem;font-size:1rem}p{margin:.3rem 0}
.note,th,summary{color:var(--soft);font-size:.87rem;font-weight:400}
summary{cursor:pointer;margin-top:.3rem}header{margin-bottom:1rem}
.row{display:grid;gap:.7rem;grid-template-columns:repeat(auto-fit,minmax(min(100%,21rem),1fr))}
.row.small{grid-template-columns:repeat(auto-fit,minmax(min(100%,14rem),1fr))}
.row+.row,.bar+.row,article{margin-top:.7rem}
.card{min-width:0;padding:.8rem 1rem;background:var(--card);border:1px solid var(--line);
border-radius:10px}
.big{font-size:2rem;font-weight:650;line-height:1.15}
.bar{display:flex;gap:2px;height:14px;margin:.4rem 0;border-radius:4px;overflow:hidden}
.bar i,td i{display:block;background:var(--k)}td i{height:9px;border-radius:3px}
.key{display:inline-block;margin-right:.9rem}
.key:before{content:"";display:inline-block;width:.7em;height:.7em;margin-right:.4em;
border-radius:3px;background:var(--k)}
.tag{float:right;margin-left:.5rem;padding:0 .6rem;border:1px solid;border-radius:1rem;
color:var(--k);font-size:.85rem}
table{width:100%;border-collapse:collapse;table-layout:fixed}
td,th{padding:.2rem .3rem;text-align:right}td{border-top:1px solid var(--line)}
tr>:first-child{text-align:left}.pairs td+td{width:4rem}.pairs tr:first-child td{border:0}
pre{max-height:16rem;margin:.3rem 0;overflow:auto;white-space:pre-wrap;font-size:.8rem}
.diff{display:flex;flex-wrap:wrap;gap:.5rem .15rem;margin:.5rem 0}
.diff>span{display:grid;text-align:center}
.diff>span>*{min-height:1.45em;padding:0 .3rem;border-radius:4px;text-decoration:none}
.diff .note{text-align:left;font-size:inherit}
del{background:var(--said)}ins{background:var(--heard);font-weight:600}
svg{display:block}text{fill:var(--soft);font-size:12px;text-anchor:end}.mid,.unit{text-anchor:middle}
.grid{stroke:var(--line)}polyline{fill:none;stroke-width:2;stroke-linejoin:round;stroke-linecap:round}
.train{stroke:var(--k0)}.valid{stroke:var(--k1)}circle{fill:var(--card);stroke:var(--k1);stroke-width:2}
.conditions tr>:first-child{width:58%}.ideal{stroke:var(--soft);stroke-dasharray:4 4}
.calibration circle{fill:var(--k);fill-opacity:.55;stroke:var(--k);stroke-width:1}
audio{display:block;width:100%;max-width:24rem;height:2.2rem}
.sound{overflow-x:auto;margin-top:.6rem}.sound *{vector-effect:non-scaling-stroke}
.blank{stroke:var(--soft);stroke-width:1;opacity:.35}
polygon{fill:var(--k);fill-opacity:.45;stroke:var(--k)}.unit{fill:var(--k);font-size:11px;font-weight:600}
@media(max-width:34rem){.wide{display:none}.curves text{font-size:14px}}
)css";

}  // namespace hearken
