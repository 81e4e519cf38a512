<mediawiki>
<page><title>Jaguar</title><ns>0</ns><revision><text>The jaguar is a [[big cat]] of the [[rainforest]] that hunts the [[tapir]].{{Infobox|x={{y}}}}&lt;ref&gt;[[Hidden]]&lt;/ref&gt;</text></revision></page>
<page><title>Jaguar Cars</title><ns>0</ns><revision><text>A maker of the [[sports car]] in [[Coventry]], with a [[V12 engine]]. [[File:x.jpg|thumb|[[Hidden]]]]</text></revision></page>
<page><title>Rainforest</title><ns>0</ns><revision><text>In the rainforest a [[jaguar]] meets a [[tapir]] or another [[big cat]]. [[Category:Woods]]</text></revision></page>
<page><title>Tapir</title><ns>0</ns><revision><text>The [[Panthera onca|jaguar]], a [[big cat]], eats it in the [[rainforest]].</text></revision></page>
<page><title>Amazon</title><ns>0</ns><revision><text>Its [[rainforest]] has the [[jaguar]], a [[big cat]], and the [[tapir]].</text></revision></page>
<page><title>Coventry</title><ns>0</ns><revision><text>[[Jaguar Cars|Jaguar]] builds a [[sports car]] with a [[V12 engine]] here.</text></revision></page>
<page><title>Sports car</title><ns>0</ns><revision><text>A [[Jaguar Cars|Jaguar]] from [[Coventry]] has a [[V12 engine]]. See [[Mercury]] and [[List of cars]].</text></revision></page>
<page><title>Mercury</title><ns>0</ns><revision><text>It may be a [[planet]]. {{disambiguation}}</text></revision></page>
<page><title>List of cars</title><ns>0</ns><revision><text>[[Jaguar Cars]]</text></revision></page>
<page><title>Panthera onca</title><ns>0</ns><revision><text>#REDIRECT [[Jaguar]]</text></revision></page>
<page><title>Talk:Jaguar</title><ns>1</ns><revision><text>[[Hidden]]</text></revision></page>
</mediawiki>
